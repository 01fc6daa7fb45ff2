import { posix } from 'node:path';
import { namespaceOf } from '../../flux/metadata.js';
import { fieldOf } from '../../flux/view.js';
import { asRelease, type ValuesEntry } from '../../flux/views/helm-release.js';
import { type BuiltObject, holdsPlaceholder, PLACEHOLDER, type Spot } from '../../model/build.js';
import type { ReleaseValues, ValuesLayer } from '../../model/release.js';
import { hasKey, textAt } from '../../rules/values/referenced-data.js';
import { orLimit, PastLimit } from '../../syntax/cannot-check.js';
import { objectsIn } from '../../syntax/go-yaml/to-json.js';
import { mergeMaps, nodesOf } from '../../syntax/json-tree.js';
import { type FieldPath, type JsonObject, valueAt } from '../../syntax/json.js';
import { parseSetPath } from '../../syntax/set-path.js';
import { assign, type Assignment, assignmentsOf, formatSetPath } from '../../syntax/set-value.js';
import { decodeText } from '../../syntax/text.js';
import { positionOfField } from '../../syntax/yaml-position.js';
import { readMap } from '../charts/chart.js';
import type { KnownCluster } from '../charts/chart-references.js';
import { secretsAround } from '../mask.js';
import { isFilledElsewhere } from '../variables.js';

// Masking a shorter text would hide every `1` and `on` of the output.
const MIN_SECRET_LENGTH = 4;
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

/** `valuesFrom` in order, then `spec.values`, as helm-controller merges them. */
export function composeValues(release: BuiltObject, cluster: Pick<KnownCluster, 'find' | 'builtAs'>): ComposedValues {
  const { valuesFrom, values: written = {} } = asRelease(release.value).spec;
  // Flux's merge shares maps, so a `targetPath` may write into the inline values. That is kept, on a copy.
  const inline = structuredClone(written);
  let composed: JsonObject = {};
  let failure: ValuesFailure | undefined;
  const layers: ValuesLayer[] = [];
  const unknown = new Set<string>();
  const secrets: string[] = [];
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
    if (text === undefined && !targetPath) continue;

    const built = holder && cluster.builtAs(holder);
    const assignments = targetPath ? assignmentsFor(entry, text ?? PLACEHOLDER) : [];
    const values = targetPath ? {} : orLimit(() => readMap(text ?? ''));
    if (values instanceof PastLimit) {
      failure ??= { reason: `in ${label}, ${values.message}`, field, isCertain: false };
      continue;
    }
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

    const isSecret = kind === 'Secret';
    if (isSecret && text !== undefined) secrets.push(...textsIn(values));
    if (built) secrets.push(...secretsAround(built));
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
  layers.push(inlineLayer(release, written));
  const integers = assigned
    .filter(({ path, value, integer }) => integer !== undefined && valueAt(composed, ...path) === value)
    .map(({ path, integer }) => `${formatSetPath(path)}=${integer}`);
  return { composed, layers, unknown: [...unknown], secrets, integers, failure };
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

function textsIn(values: JsonObject): string[] {
  const scalars = [...nodesOf(values)].flatMap(({ value }) =>
    typeof value === 'string' || typeof value === 'number' ? String(value) : [],
  );
  // A chart indents each line of a longer text.
  const lines = scalars.flatMap((text) => [text, ...text.split('\n').map((line) => line.trim())]);
  return lines.filter((text) => text.length >= MIN_SECRET_LENGTH);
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
