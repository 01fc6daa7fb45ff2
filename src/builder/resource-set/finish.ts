import { annotationOf, nameOf, namespaceOf } from '../../flux/metadata.js';
import { hasOperatorSetting, OPERATOR } from '../../flux/resource-set.js';
import type { BuiltKustomization, BuiltObject } from '../../model/build.js';
import { describeObject, formatId, idOf, type ObjectId } from '../../model/object-id.js';
import { type JsonObject, objectAt, stringAt } from '../../syntax/json.js';
import type { Known } from '../cluster/known.js';
import { isFilledElsewhere } from '../kustomization/variables.js';
import { setFails } from './failure.js';
import type { Rendered } from './render.js';
import { spotOfField } from './templates.js';

// flux-operator's steps after the templates: it chooses what to apply, copies data, and adds labels.

const COPIED = ['type', 'data', 'stringData', 'binaryData'];

/** The first under each name, of those that are not switched off. Throws DoesNotBuild. */
export function chosenAmong(rendered: readonly Rendered[]): Rendered[] {
  const chosen = new Map<string, Rendered>();
  for (const one of rendered) {
    const { value, template } = one;
    if (hasOperatorSetting(value, 'reconcile', 'disabled')) continue;
    const key = `${stringAt(value, 'apiVersion')} ${formatId(idOf(value))}`;
    const first = chosen.get(key) ?? one;
    chosen.set(key, first);
    if (first.template.step === template.step) continue;
    const message = `an earlier step also has ${describeObject(value)}; leave it to one of them`;
    throw setFails(spotOfField(template, value, ['metadata', 'name']), message);
  }
  return [...chosen.values()];
}

/** The ConfigMap or Secret whose data this one takes. */
export function originalOf(value: JsonObject): ObjectId | undefined {
  const { kind } = idOf(value);
  const [namespace, name] = annotationOf(value, `${OPERATOR}/copyFrom`)?.split('/') ?? [];
  return namespace && name && (kind === 'ConfigMap' || kind === 'Secret') ? { kind, namespace, name } : undefined;
}

/** What a copy takes. Undefined where that is not known. */
export function copiedFrom(id: ObjectId, known: Known): Pick<BuiltObject, 'value' | 'ciphertext'> | undefined {
  const original = known.find(id);
  if (!original || isFilledElsewhere(original)) return undefined;
  const value = Object.fromEntries(Object.entries(original).filter(([key]) => COPIED.includes(key)));
  return { value, ciphertext: known.builtAs(original)?.ciphertext };
}

export function finishObject({ value, template }: Rendered, applier: BuiltKustomization, known: Known): BuiltObject {
  const original = originalOf(value);
  const copied = original && copiedFrom(original, known);
  const filled = copied ? { ...copied.value, ...withoutData(value) } : value;
  return {
    value: { ...filled, metadata: metadataOf(value, applier.value) },
    applier,
    get file() {
      return template.set.file;
    },
    patches: [],
    encrypted: false,
    ciphertext: copied?.ciphertext,
    substitution: undefined,
    inTemplate: (field) => spotOfField(template, value, field),
  };
}

function withoutData(value: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(value).filter(([key]) => key === 'type' || !COPIED.includes(key)));
}

function metadataOf(value: JsonObject, set: JsonObject): JsonObject {
  const metadata = { ...objectAt(value, 'metadata') };
  const merged = (key: string): JsonObject => ({
    ...objectAt(metadata, key),
    ...objectAt(set, 'spec', 'commonMetadata', key),
  });
  const owner = {
    [`resourceset.${OPERATOR}/name`]: nameOf(set),
    [`resourceset.${OPERATOR}/namespace`]: namespaceOf(set),
  };
  const annotations = merged('annotations');
  return {
    ...metadata,
    labels: { ...merged('labels'), ...owner },
    ...(Object.keys(annotations).length > 0 && { annotations }),
  };
}
