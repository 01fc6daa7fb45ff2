import { posix } from 'node:path';
import { namespaceOf } from '../../flux/metadata.js';
import { fieldOf } from '../../flux/view.js';
import { asRelease, type ValuesEntry } from '../../flux/views/helm-release.js';
import { type BuiltObject, holdsPlaceholder, PLACEHOLDER, type Spot } from '../../model/build.js';
import type { ReleaseValues, ValuesLayer } from '../../model/release.js';
import type { Decoy } from '../../model/variation.js';
import { hasKey, textAt } from '../../rules/values/referenced-data.js';
import { orLimit, PastLimit } from '../../syntax/cannot-check.js';
import { objectsIn } from '../../syntax/go-yaml/to-json.js';
import { mergeMaps } from '../../syntax/json-tree.js';
import { type FieldPath, type JsonObject, valueAt } from '../../syntax/json.js';
import { parseSetPath } from '../../syntax/set-path.js';
import { assign, type Assignment, assignmentsOf, formatSetPath } from '../../syntax/set-value.js';
import { decodeText } from '../../syntax/text.js';
import { positionOfField } from '../../syntax/yaml-position.js';
import { readMap, withFloats } from '../charts/chart.js';
import type { Known } from '../cluster/known.js';
import { isFilledElsewhere } from '../kustomization/variables.js';
import { decoyText, decoyValues } from '../secrets/decoys.js';

// As `db-0.data,db-1.data`. Helm's parser passes over some odder texts that fluxgate cannot read, such as `a, b.`.
const PLAIN_LIST = /^[\w:/@ -]+(?:\.[\w:/@ -]+)*(?:,[\w:/@ -]+(?:\.[\w:/@ -]+)*)+\n?$/;

export interface ComposedValues extends ReleaseValues {
  /** As `path=1`, for Helm's `--set`. */
  readonly integers: readonly string[];
  readonly failure: ValuesFailure | undefined;
}

/** Why Flux cannot compose the values. */
export interface ValuesFailure {
  readonly reason: string;
  /** The entry of `valuesFrom`. */
  readonly field: FieldPath;
  /** The text that it fails on is all in Git. */
  readonly isCertain: boolean;
}

/** `valuesFrom` in order, then `spec.values`, as helm-controller merges them. `decoy` stands for Secrets' data. */
export function composeValues(
  release: BuiltObject,
  cluster: Pick<Known, 'find' | 'builtAs'>,
  decoy?: Decoy,
): ComposedValues {
  const { valuesFrom, values: written = {} } = asRelease(release.value).spec;
  // Flux's merge shares maps, so a `targetPath` may write into the inline values. That is kept, on a copy.
  const inline = withFloats(written);
  let composed: JsonObject = {};
  let failure: ValuesFailure | undefined;
  const layers: ValuesLayer[] = [];
  const unknown = new Set<string>();
  let isOpen = false;
  const assigned: Assignment[] = [];

  for (const entry of valuesFrom) {
    const { kind = '', name = '', valuesKey, targetPath, optional } = entry;
    const key = valuesKey || 'values.yaml';
    const namespace = namespaceOf(release.value);
    const label = `${kind} ${namespace}/${name}`;
    const field = fieldOf(entry);
    const holder = cluster.find({ kind, namespace, name });
    if (holder && !hasKey(holder, key) && !isFilledElsewhere(holder)) {
      // Something else may add a key.
      if (!optional) failure ??= { reason: `Flux finds no key ${key} in ${label}`, field, isCertain: false };
      continue;
    }
    const found = holder && !isFilledElsewhere(holder) ? textAt(holder, key) : undefined;
    const text = found === PLACEHOLDER ? undefined : found;
    if (text === undefined) unknown.add(label);
    isOpen ||= text === undefined && !targetPath;
    if (text === undefined && !targetPath) continue;

    const built = holder && cluster.builtAs(holder);
    const isSecret = kind === 'Secret';
    const standIn = isSecret && text !== undefined ? decoy : undefined;
    if (standIn === 'absent') continue;
    const single = standIn ? decoyText(text ?? '', standIn) : (text ?? PLACEHOLDER);
    const assignments = targetPath ? assignmentsFor(entry, single) : [];
    const read = targetPath ? {} : orLimit(() => readMap(text ?? ''));
    if (read instanceof PastLimit) {
      failure ??= { reason: `in ${label}, ${read.message}`, field, isCertain: false };
      continue;
    }
    const values = read && standIn ? decoyValues(read, standIn) : read;
    if (!values || !assignments) {
      const isKnown = built !== undefined && !built.encrypted && !holdsPlaceholder([text ?? PLACEHOLDER, targetPath]);
      const isCertain = isKnown && (!targetPath || (!entry.literal && PLAIN_LIST.test(text ?? '')));
      const advice = targetPath ? `by Helm's --set syntax, where a comma is written "\\,"` : 'as one YAML map';
      failure ??= { reason: `Flux cannot read ${key} of ${label} ${advice}`, field, isCertain };
      continue;
    }
    composed = mergeMaps(composed, targetPath ? inline : structuredClone(values));
    for (const assignment of assignments) {
      assign(values, assignment);
      const isSet = assign(composed, assignment);
      if (!isSet) failure ??= { reason: `Flux cannot set the targetPath of ${label}`, field, isCertain: false };
      assigned.push(assignment);
    }

    const atEntry: Spot = { object: release, field: fieldOf(entry, targetPath ? 'targetPath' : 'name') };
    const spotOf = (path: FieldPath): Spot =>
      built && !targetPath ? spotInHolder(built, key, text ?? '', path) : atEntry;
    layers.push({
      origin: 'valuesFrom',
      label,
      values,
      isSecret,
      holder: built,
      spotOf,
      texts: () => (targetPath ? [] : [text ?? '']),
    });
  }

  composed = mergeMaps(composed, inline);
  layers.push(inlineLayer(release, withFloats(written)));
  const integers = assigned
    .filter(({ path, value, integer }) => integer !== undefined && valueAt(composed, ...path) === value)
    .map(({ path, integer }) => `${formatSetPath(path)}=${integer}`);
  return { composed, layers, unknown: [...unknown], isOpen, integers, failure };
}

function assignmentsFor({ targetPath = '', literal }: ValuesEntry, text: string): Assignment[] | undefined {
  if (!literal) return assignmentsOf(targetPath, text);
  const path = parseSetPath(targetPath);
  return Array.isArray(path) ? [{ path, value: text }] : undefined;
}

function inlineLayer(release: BuiltObject, values: JsonObject): ValuesLayer {
  return {
    origin: 'values',
    label: 'spec.values',
    values,
    isSecret: false,
    texts: () => [
      ...(release.file ? [decodeText(release.file.read())] : []),
      ...release.patches.map(({ text }) => text),
    ],
    spotOf: (path) => ({ object: release, field: ['spec', 'values', ...path] }),
  };
}

/** In the file that a generator made the ConfigMap or Secret from, or else within its text. */
function spotInHolder(holder: BuiltObject, key: string, text: string, path: FieldPath): Spot {
  const others = holder.applier.files.filter((file) => file !== holder.file);
  const folder = posix.dirname(holder.file?.path ?? '');
  const isGenerated = /(?:^|\/)kustomization(?:\.ya?ml)?$/i.test(holder.file?.path ?? '');
  const beside = others.filter((file) => file.path.startsWith(folder) && /\.(?:ya?ml|json)$/.test(file.path));
  const file = isGenerated
    ? (others.find((one) => decodeText(one.read()) === text) ??
      // Substitution has changed the text.
      beside.find((one) => valueAt(objectsIn(decodeText(one.read()))?.[0], ...path) !== undefined))
    : undefined;
  if (file) return { object: holder, file, field: path };

  const map = valueAt(holder.value, 'stringData', key) === undefined ? 'data' : 'stringData';
  const isEncoded = holder.value.kind === 'Secret' && map === 'data';
  return { object: holder, field: [map, key], ...(!isEncoded && positionOfField(text, path)) };
}
