import { RE2JS } from 're2js';
import { stringify } from 'yaml';
import { MASKED } from '../../model/masking.js';
import { FOR_GO } from '../../syntax/go-yaml/printing.js';
import { splitDocuments, yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { isObject, type Json, type JsonObject, objectAt, stringAt } from '../../syntax/json.js';

// Where a Secret's data is written: in a Secret, in a patch for one, and in either of them within another object.

// kubectl's copy of a whole object.
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const DATA_POINTER = /^(?:\/(data|stringData)(?:\/.*)?)?$/s;

/** Gives what is to stand for one value. `isEncoded` is set under `data`, where it is base64. */
export type Change = (value: Json, isEncoded: boolean) => Json;

/** What does not change is shared, so the result is `value` itself where that holds no data. */
export function withSecretData<Value extends Json | undefined>(value: Value, change: Change): Value {
  if (typeof value === 'string') return inText(value, change) as Value;
  if (Array.isArray(value)) return mapList(value, (item) => withSecretData(item, change)) as Value;
  if (!isObject(value)) return value;
  if (value.kind === 'Secret' && hasData(value)) return inSecret(value, change) as Value;
  const isPatch = value.patch !== undefined && maySelectSecret(value.target);
  const changeOne = (item: Json, key: string): Json =>
    isPatch && key === 'patch' ? inPatch(item, change) : withSecretData(item, change);
  return mapValues(value, changeOne) as Value;
}

export function withoutSecretData<Value extends Json>(value: Value): Value {
  return withSecretData(value, () => MASKED);
}

/** A target without a kind may select anything. */
export function maySelectSecret(target: Json | undefined): boolean {
  if (!isObject(target)) return false;
  try {
    return RE2JS.matches(stringAt(target, 'kind') || '.*', 'Secret');
  } catch {
    return true;
  }
}

/** A patch that is applied to a Secret, as text or parsed. Its own `kind` does not count then. */
export function inPatch(patch: Json, change: Change): Json {
  if (typeof patch === 'string')
    return inDocuments(patch, (document) => inPatch(document, change)) ?? change(patch, false);
  if (isObject(patch)) return hasData(patch) ? inSecret(patch, change) : withSecretData(patch, change);
  if (!Array.isArray(patch)) return patch;
  return mapList(patch, (operation) => {
    const [pointer, map] = DATA_POINTER.exec(stringAt(operation, 'path') ?? '/') ?? [];
    if (!isObject(operation) || operation.value === undefined) return operation;
    if (pointer === undefined) return withSecretData(operation, change);
    return { ...operation, value: map ? inMap(operation.value, map, change) : inPatch(operation.value, change) };
  });
}

function hasData({ data, stringData, metadata }: JsonObject): boolean {
  return (
    data !== undefined || stringData !== undefined || objectAt(metadata, 'annotations')?.[LAST_APPLIED] !== undefined
  );
}

function inSecret(secret: JsonObject, change: Change): JsonObject {
  const inAnnotations = (annotations: Json): Json =>
    isObject(annotations)
      ? mapValues(annotations, (one, key) => (key === LAST_APPLIED ? change(one, false) : one))
      : annotations;
  return mapValues(secret, (item, key) => {
    if (key === 'data' || key === 'stringData') return inMap(item, key, change);
    if (key !== 'metadata' || !isObject(item)) return item;
    return mapValues(item, (part, name) => (name === 'annotations' ? inAnnotations(part) : part));
  });
}

/** The whole of `data` or `stringData`, or one value of it. A null only takes a key away. */
function inMap(data: Json, name: string, change: Change): Json {
  const changeOne = (value: Json): Json => (value === null ? value : change(value, name === 'data'));
  return isObject(data) ? mapValues(data, changeOne) : changeOne(data);
}

/** A text may hold manifests, as a patch or a chart's value does. */
function inText(text: string, change: Change): Json {
  const mayHoldOne = text.includes('Secret') && text.includes('kind') && /data|\bvalue\b/i.test(text);
  if (!mayHoldOne) return text;
  const changed = inDocuments(text, (document) =>
    typeof document === 'object' ? withSecretData(document, change) : document,
  );
  if (changed !== undefined && (changed !== text || !text.includes('{{'))) return changed;
  // A template of a Secret is no YAML yet, or reads as something else.
  return /\bkind["']?:\s*["']?Secret\b/.test(text) && /\b(?:data|stringData)["']?:/.test(text)
    ? change(text, false)
    : text;
}

/** A document that does not change keeps its text. Undefined unless all are YAML. */
function inDocuments(text: string, changeOne: (document: Json) => Json): string | undefined {
  const written = splitDocuments(text);
  let documents: Json[];
  try {
    documents = written.map(yamlToJson);
  } catch {
    return undefined;
  }
  if (documents.some((document) => typeof document === 'string')) return undefined;
  const changed = mapList(documents, changeOne);
  if (changed === documents) return text;
  const print = (document: Json): string => stringify(document, FOR_GO);
  return changed.map((document, at) => (document === documents[at] ? written[at] : print(document))).join('---\n');
}

function mapList(list: Json[], changeOne: (item: Json) => Json): Json[] {
  const changed = list.map(changeOne);
  return changed.every((item, at) => item === list[at]) ? list : changed;
}

function mapValues(map: JsonObject, changeOne: (item: Json, key: string) => Json): JsonObject {
  const entries = Object.entries(map).map(
    ([key, item]) => [key, item === undefined ? item : changeOne(item, key)] as const,
  );
  return entries.every(([key, item]) => item === map[key]) ? map : Object.fromEntries(entries);
}
