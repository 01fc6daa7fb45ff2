import { annotationOf, namespaceOf } from '../../flux/metadata.js';
import { postBuildOf } from '../../flux/post-build.js';
import { OPERATOR } from '../../flux/resource-set.js';
import { fieldOf } from '../../flux/view.js';
import { asObject } from '../../flux/views/common.js';
import { PLACEHOLDER } from '../../model/build.js';
import { describeId, type ObjectId } from '../../model/object-id.js';
import type { VariableName } from '../../model/substitution.js';
import type { Decoy } from '../../model/variation.js';
import type { Gap } from '../../syntax/cannot-check.js';
import { type Json, type JsonObject, objectAt } from '../../syntax/json.js';
import { decoyText } from '../secrets/decoys.js';

export interface VariableSource extends ObjectId {
  readonly optional: boolean;
}

export interface Variable extends VariableName {
  /** Undefined where it cannot be known. */
  readonly value: string | undefined;
  readonly isSecret: boolean;
  /** No later source that could not be read may override it. */
  readonly isCertain: boolean;
}

/** What one Kustomization substitutes. */
export interface Variables {
  readonly byName: ReadonlyMap<string, Variable>;
  readonly names: readonly VariableName[];
  /** Flux substitutes nothing when it has no variables, and a source that was not found may hold none. */
  readonly runs: 'yes' | 'no' | 'maybe';
  /** A source was not found, so any other variable may be defined too. */
  readonly isOpen: boolean;
  /** Why some values are unknown, and what would supply them. */
  readonly unchecked: Gap | undefined;
}

export interface VariableOptions {
  find(id: ObjectId): JsonObject | undefined;
  /** What to take for a Secret's values. */
  readonly decoy?: Decoy;
}

export function variableSourcesOf(kustomization: JsonObject): VariableSource[] {
  return postBuildOf(kustomization).substituteFrom.map(({ kind = '', name = '', optional = false }) => ({
    kind,
    namespace: namespaceOf(kustomization),
    name,
    optional,
  }));
}

/** A later source wins over an earlier one, and the inline variables over all. */
export function variablesOf(kustomization: JsonObject, options: VariableOptions): Variables {
  const postBuild = postBuildOf(kustomization);
  const byName = new Map<string, Variable>();
  const define = ({ name, field }: VariableName, given: Json | undefined, { isSecret = false } = {}): void => {
    const text = knownText(given);
    const value = text !== undefined && isSecret && options.decoy ? decoyText(text, options.decoy) : text;
    byName.set(name, { name, field, value, isSecret, isCertain: true });
  };

  const missing: VariableSource[] = [];
  const unreadable: VariableSource[] = [];
  for (const [index, source] of variableSourcesOf(kustomization).entries()) {
    const found = options.find(source);
    if (!found || isFilledElsewhere(found)) {
      missing.push(source);
      for (const variable of byName.values()) byName.set(variable.name, { ...variable, isCertain: false });
      continue;
    }
    const field = [...fieldOf(postBuild, 'substituteFrom'), index, 'name'];
    const isSecret = source.kind === 'Secret';
    const entries = isSecret ? secretEntries(found) : Object.entries(objectAt(found, 'data') ?? {});
    for (const [name, value] of entries) define({ name, field }, value, { isSecret });
    if (entries.some(([, value]) => knownText(value) === undefined)) unreadable.push(source);
  }
  for (const [name, value] of Object.entries(postBuild.substitute ?? {})) {
    define({ name, field: [...fieldOf(postBuild, 'substitute'), name] }, value);
  }

  const hasVariables = byName.size > 0 || missing.some(({ optional }) => !optional);
  let runs: Variables['runs'] = missing.length > 0 ? 'maybe' : 'no';
  if (hasVariables || postBuild.substituteStrategy === 'Always') runs = 'yes';
  return {
    byName,
    names: [...byName.values()].map(({ name, field }) => ({ name, field })),
    runs,
    isOpen: missing.length > 0,
    unchecked: describeUnknown(missing, unreadable),
  };
}

/** A replicator fills it, or Flux leaves its content to others, so that Git does not show all of its keys. */
export function isFilledElsewhere(source: JsonObject): boolean {
  const { uid, annotations = {} } = asObject(source).metadata;
  // Only an object that was read from a cluster has a UID.
  if (uid) return false;
  if (Object.keys(annotations).some((key) => /\/(?:reflects|replicate-from|convertKubeConfigFrom)$/.test(key)))
    return true;
  // A ResourceSet's copy of something that the build does not have.
  if (annotationOf(source, `${OPERATOR}/copyFrom`) && !source.data && !source.stringData) return true;
  return /^(?:merge|ifnotpresent|ignore)$/i.test(annotationOf(source, 'kustomize.toolkit.fluxcd.io/ssa') ?? '');
}

/** Flux takes the line breaks out of every value. */
function knownText(value: Json | undefined): string | undefined {
  if (typeof value !== 'string') return undefined;
  if (value.includes(PLACEHOLDER) || value.startsWith('ENC[')) return undefined;
  return value.replaceAll('\n', '');
}

function secretEntries(secret: JsonObject): [string, Json | undefined][] {
  const decoded = Object.entries(objectAt(secret, 'data') ?? {}).map(([name, value]): [string, Json | undefined] => {
    const encoded = knownText(value);
    return [name, encoded === undefined ? undefined : Buffer.from(encoded, 'base64').toString()];
  });
  return [...decoded, ...Object.entries(objectAt(secret, 'stringData') ?? {})];
}

function describeUnknown(missing: VariableSource[], unreadable: VariableSource[]): Gap | undefined {
  const causes = [
    ...missing.map((source) => `the data of ${describeId(source)} is not in the repository`),
    ...unreadable.map((source) => `${describeId(source)} has encrypted or unknown values`),
  ];
  if (causes.length === 0) return undefined;
  return {
    cause: 'variable',
    reason: `some variables are unknown: ${causes.join(', and ')}; supply them with --with FILE`,
  };
}
