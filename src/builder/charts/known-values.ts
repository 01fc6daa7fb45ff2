import { isDeepStrictEqual } from 'node:util';
import { parseTemplate } from '../../syntax/go-template/parse.js';
import { traceValues } from '../../syntax/go-template/trace-values.js';
import { ANY, type Usage } from '../../syntax/go-template/usage.js';
import { childrenOf, mergeMaps, nodesOf } from '../../syntax/json-tree.js';
import { type FieldPath, isObject, type Json, type JsonObject, listAt, objectAt, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { nearest } from '../../syntax/nearest.js';
import { stringsHolding } from '../../syntax/strings.js';
import { MAX_VALUE_DEPTH } from '../../syntax/value-limits.js';
import { readingOf } from './chart-reading.js';
import type { Chart } from './chart.js';

// Which keys a chart has: by its values.yaml, its schema and its templates, and those of its subcharts.

/** The defaults of the chart, with each subchart's under its key. */
export const defaultsOf = oncePer((chart: Chart): JsonObject => {
  const nested = chart.parts.toReversed().map(({ folder, prefix }) => {
    const own = chart.mapAt(`${folder}values.yaml`);
    const placed = prefix.reduceRight<JsonObject>((inner, key) => ({ [key]: inner }), own);
    return isObject(own.global) ? mergeMaps({ global: own.global }, placed) : placed;
  });
  return nested.reduce(mergeMaps, {});
});

/** Whether a values.yaml or a schema has the key. */
export function isDeclared(chart: Chart, path: FieldPath): boolean {
  if (valueAt(defaultsOf(chart), ...path) !== undefined) return true;
  return schemaKeysAt(chart, path.slice(0, -1)).includes(String(path.at(-1)));
}

/** Whether a values.yaml or a schema has a key beside this one that differs from it only in case. */
export function hasKeyInOtherCase(chart: Chart, path: FieldPath): boolean {
  const parent = path.slice(0, -1);
  const key = String(path.at(-1));
  const siblings = [...Object.keys(objectAt(defaultsOf(chart), ...parent) ?? {}), ...schemaKeysAt(chart, parent)];
  return siblings.some((sibling) => sibling !== key && sibling.toLowerCase() === key.toLowerCase());
}

/** What the templates may read. `values` count too, since `tpl` makes templates of their texts. */
export function usageOf(chart: Chart, values: JsonObject): Usage {
  const own = templatesIn(values).filter((text) => parseTemplate(text).actions.length > 0 && text.includes('Values'));
  return own.length === 0 ? usageOfChart(chart) : trace(chart, own);
}

const usageOfChart = oncePer((chart: Chart) => trace(chart, []));

function trace(chart: Chart, extra: readonly string[]): Usage {
  const inDefaults = templatesIn(defaultsOf(chart));
  const texts = new Map(chart.folders.map((folder) => [folder, [...textsOf(chart, folder), ...inDefaults, ...extra]]));
  const sets = chart.parts.map(({ folder, prefix }) => ({ prefix, texts: texts.get(folder) ?? [] }));
  const usage = traceValues(sets);
  const at = (path: readonly string[]): Usage => path.reduce((above, key) => above.at(key), usage);
  // Helm itself reads these.
  for (const { folder, prefix } of chart.parts) {
    for (const { condition = '', tags } of chart.dependenciesOf(folder)) {
      for (const path of condition.split(',').filter(Boolean)) at([...prefix, ...path.trim().split('.')]);
      for (const tag of tags) at(['tags', tag ?? '']);
    }
    if (chart.textAt(`${folder}Chart.yaml`).includes('import-values')) at(prefix).isTakenWhole = true;
  }
  return usage;
}

/** Its templates, and the other files that `tpl` may be given. */
function textsOf(chart: Chart, folder: string): string[] {
  const isOwn = (path: string): boolean =>
    path.startsWith(folder) &&
    !/^(?:charts\/|crds\/|ci\/|tests\/|values\.yaml$|[^/]*\.md)/.test(path.slice(folder.length));
  const files = [...chart.contents].filter(([path, bytes]) => isOwn(path) && bytes.includes('{{'));
  return files.map(([path]) => chart.textAt(path));
}

function templatesIn(values: JsonObject): string[] {
  return [...stringsHolding('{{', values)].map(({ text }) => text);
}

/** The chart's key that a wrong one most likely stands for: one spelt nearly so, or the same at another depth. */
export function likelyKey(chart: Chart, path: FieldPath, value: Json | undefined): FieldPath | undefined {
  const parent = path.slice(0, -1);
  const key = String(path.at(-1));
  const alias = aliasOf(chart, parent, key);
  if (alias) return [...parent, alias];

  const known = knownPathsOf(chart);
  const isSibling = (other: FieldPath): boolean =>
    other.length === path.length && parent.every((step, depth) => other[depth] === step || other[depth] === ANY);
  const siblings = [...known.filter(isSibling).map((other) => String(other.at(-1))), ...schemaKeysAt(chart, parent)];
  const spelt = nearest(
    key,
    siblings.filter((sibling) => sibling !== key && sibling !== ANY),
  );
  if (spelt) return [...parent, spelt];

  const inner = childrenOf(value).map(([step]) => step);
  const scoreOf = (other: FieldPath): number => {
    const shared = parent.filter((step) => other.includes(step)).length;
    const holds = inner.filter((step) => valueAt(defaultsOf(chart), ...other, step) !== undefined).length;
    return 2 * (shared + holds) - (other.length - 1 - shared) - (parent.length - shared);
  };
  // One path must be the other with keys put in between. `enabled` and a subchart's name fit nearly anywhere.
  const isWithin = (short: FieldPath, long: FieldPath): boolean => short.every((step) => long.includes(step));
  const fitsAnywhere = key === 'enabled' || chart.parts.some(({ prefix }) => prefix.at(-1) === key);
  const moved = known
    .filter((other) => other.at(-1) === key && !other.includes(ANY) && !isSibling(other))
    .filter((other) => isWithin(path, other) || (!fitsAnywhere && isWithin(other, path)));
  const [best, second] = moved.sort((one, other) => scoreOf(other) - scoreOf(one));
  // It must have one best place, and that near by.
  if (best && scoreOf(best) >= -1 && (!second || scoreOf(second) < scoreOf(best))) return best;
  const sameStem = siblings.filter((sibling) => key.length > 4 && sibling !== key && stemOf(sibling) === stemOf(key));
  return sameStem[0] === undefined ? undefined : [...parent, sameStem[0]];
}

/** A subchart with an alias takes its values under that, and not under its name. */
function aliasOf(chart: Chart, parent: FieldPath, name: string): string | undefined {
  const part = chart.parts.find(({ prefix }) => isDeepStrictEqual(prefix, parent));
  return part && chart.dependenciesOf(part.folder).find((one) => one.name === name && one.alias)?.alias;
}

/** For a key that the schema has refused, where that schema is elsewhere: a near word of the templates, at any depth. */
export function likelyWord(chart: Chart, path: FieldPath): FieldPath | undefined {
  const key = String(path.at(-1));
  const words = new Set(readingOf(chart).text.match(/(?<=[."])[a-z]\w+/g));
  const word = words.has(key) ? undefined : nearest(key, [...words]);
  return word === undefined ? undefined : [...path.slice(0, -1), word];
}

/** `replica` for both `replicas` and `replicaCount`. */
function stemOf(key: string): string {
  return key.replace(/(?:s|Count|Name)$/, '');
}

const knownPathsOf = oncePer((chart: Chart): FieldPath[] => {
  const declared = [...nodesOf(defaultsOf(chart))].map(({ path }) =>
    path.map((step) => (typeof step === 'number' ? ANY : step)),
  );
  const all = [...declared, ...usageOfChart(chart).paths()];
  return [...new Map(all.map((path) => [JSON.stringify(path), path])).values()];
});

/** The keys that the schemas name in the map at a path. */
function schemaKeysAt(chart: Chart, path: FieldPath): string[] {
  const parts = chart.parts.filter(({ prefix }) => prefix.every((key, depth) => path[depth] === key));
  return parts.flatMap(({ folder, prefix }) => {
    const root = schemaOf(chart, folder);
    let schemas = formsOf([root], root);
    for (const step of path.slice(prefix.length)) {
      const below = (schema: JsonObject): Json | undefined =>
        typeof step === 'number' ? schema.items : (valueAt(schema, 'properties', step) ?? schema.additionalProperties);
      schemas = formsOf(schemas.map(below), root);
    }
    return schemas.flatMap((schema) => Object.keys(objectAt(schema, 'properties') ?? {}));
  });
}

function schemaOf(chart: Chart, folder: string): JsonObject {
  return chart.mapAt(`${folder}values.schema.json`);
}

/** These schemas, and those that they take in from the same file. */
function formsOf(schemas: readonly (Json | undefined)[], root: JsonObject): JsonObject[] {
  const forms = new Set(schemas.filter(isObject));
  // It also visits the entries that it adds, each once, since a schema may refer to itself.
  for (const schema of forms) {
    const { $ref } = schema;
    const referred =
      typeof $ref === 'string' && $ref.startsWith('#/')
        ? [valueAt(root, ...$ref.split('/', MAX_VALUE_DEPTH).slice(1))]
        : [];
    const combined = ['allOf', 'anyOf', 'oneOf'].flatMap((key) => listAt(schema, key));
    for (const form of [...referred, ...combined].filter(isObject)) forms.add(form);
  }
  return [...forms];
}
