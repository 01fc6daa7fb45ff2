import { parse, YAMLError } from 'yaml';
import { PastLimit } from '../cannot-check.js';
import { isObject, type Json, type JsonObject, put } from '../json.js';
import { wholeNumber, withLargeIntegers } from '../large-integers.js';
import { aliasesGrowTooMuch, nestsTooDeep, withinLimits } from '../value-limits.js';
import { readDocument } from './document.js';
import { ValueExtent } from './extent.js';
import { isMergeKey, mergedMaps, type Scalar, textOf, type YamlNode } from './nodes.js';
import { ReadError } from './read-error.js';
import { scalarType } from './scalar-type.js';

type KeyReader = (key: YamlNode) => string;

/**
 * The first document as Kubernetes' YAML library turns it into JSON, so `on` is true. Throws where that fails, and
 * PastLimit where fluxgate cannot tell. Keys stay as they are written, as in kustomize.
 */
export function yamlToJson(text: string): Json {
  return readWith(text, textOf);
}

/** As `tryYamlToJson`, for Helm's values. There a key is read as a value is, so `y` becomes "true" and `1.10` "1.1". */
export function tryValuesToJson(text: string): Json | undefined {
  return unlessInvalid(() => readWith(text, convertedKey));
}

function convertedKey(key: YamlNode): string {
  const value = jsonOf(key);
  if (typeof value === 'object') throw new Error('JSON has no such key');
  return String(value);
}

function readWith(text: string, keyOf: KeyReader): Json {
  try {
    const options = { dialect: 'go-yaml-v2', extent: new ValueExtent(text) } as const;
    return jsonOf(readDocument(text.replaceAll('\r\n', '\n'), options).root, keyOf);
  } catch (error) {
    if (error instanceof ReadError && error.failure === 'unknown') return readRareForm(text);
    throw error;
  }
}

/** Our reader gives up on a few forms, which the `yaml` package reads well enough. */
function readRareForm(text: string): Json {
  try {
    const value = parse(text, { version: '1.1', uniqueKeys: false, logLevel: 'error', intAsBigInt: true }) as Json;
    return withLargeIntegers(withinLimits(value, text), wholeNumber);
  } catch (error) {
    const isOutOfStack =
      error instanceof RangeError || (error instanceof YAMLError && error.code === 'RESOURCE_EXHAUSTION');
    if (isOutOfStack) throw nestsTooDeep();
    if (error instanceof ReferenceError && error.message.startsWith('Excessive alias')) throw aliasesGrowTooMuch();
    throw error;
  }
}

/** Undefined where the text is no YAML. Throws PastLimit. */
export function tryYamlToJson(text: string): Json | undefined {
  return unlessInvalid(() => yamlToJson(text));
}

function unlessInvalid(read: () => Json): Json | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof PastLimit) throw error;
    return undefined;
  }
}

/** Each document of a file, cut where kustomize cuts it. */
export function splitDocuments(text: string): string[] {
  return text.split(/^---[ \t]*(?:#.*)?\r?\n/m).filter((piece) => piece.trim() !== '');
}

export function jsonOf(node: YamlNode, keyOf: KeyReader = textOf): Json {
  if (node.type === 'scalar') return scalarValue(node);
  if (node.type === 'list') return node.items.map((item) => jsonOf(item, keyOf));
  const object: JsonObject = {};
  for (const pair of node.pairs) {
    if (!isMergeKey(pair.key)) {
      put(object, keyOf(pair.key), jsonOf(pair.value, keyOf));
      continue;
    }
    // Of several merged maps, the first wins.
    for (const map of (mergedMaps(pair) ?? []).toReversed()) {
      for (const [key, value] of Object.entries(jsonOf(map, keyOf) as JsonObject)) put(object, key, value);
    }
  }
  return object;
}

function scalarValue(node: Scalar): Json {
  switch (scalarType(node, 'go-yaml-v2')) {
    case 'null':
      return null;
    case 'bool':
      return /^(?:y|yes|on|true)$/i.test(node.value);
    case 'int':
      return integerOf(node.value.replaceAll('_', ''));
    case 'float':
      return numberOf(node.value.replaceAll('_', ''));
    default:
      return node.value;
  }
}

function integerOf(text: string): number | bigint {
  const rounded = numberOf(text);
  if (Number.isSafeInteger(rounded) || !Number.isFinite(rounded)) return rounded;
  const magnitude = BigInt(magnitudeOf(text));
  return wholeNumber(rounded < 0 ? -magnitude : magnitude);
}

function numberOf(text: string): number {
  const magnitude = Number(magnitudeOf(text));
  return text.startsWith('-') ? -magnitude : magnitude;
}

/** JavaScript takes no sign before a base, and a leading zero means octal. */
function magnitudeOf(text: string): string {
  return text.replace(/^[+-]/, '').replace(/^0(?=[0-7]+$)/, '0o');
}

/** Undefined unless the text is YAML within the limits, and holds nothing but mappings. */
export function objectsIn(text: string): JsonObject[] | undefined {
  try {
    const documents = splitDocuments(text)
      .map(yamlToJson)
      .filter((document) => document !== null);
    return documents.every(isObject) ? documents : undefined;
  } catch {
    return undefined;
  }
}
