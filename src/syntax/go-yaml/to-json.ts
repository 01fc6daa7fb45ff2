import { parse } from 'yaml';
import { isObject, type Json, type JsonObject, put } from '../json.js';
import { readDocument } from './document.js';
import { isMergeKey, mergedMaps, type Scalar, textOf, type YamlNode } from './nodes.js';
import { ReadError } from './read-error.js';
import { scalarType } from './scalar-type.js';

/** The first document as Kubernetes' YAML library turns it into JSON, so `on` is true. Throws where that fails. */
export function yamlToJson(text: string): Json {
  try {
    return jsonOf(readDocument(text.replaceAll('\r\n', '\n'), { dialect: 'go-yaml-v2' }).root);
  } catch (error) {
    // Our reader gives up on a few rare forms, which the `yaml` package reads well enough.
    if (!(error instanceof ReadError) || error.failure === 'syntax') throw error;
    return parse(text, { version: '1.1', uniqueKeys: false, logLevel: 'error' }) as Json;
  }
}

/** Each document of a file, cut where kustomize cuts it. */
export function splitDocuments(text: string): string[] {
  return text.split(/^---[ \t]*(?:#.*)?\r?\n/m).filter((piece) => piece.trim() !== '');
}

export function jsonOf(node: YamlNode): Json {
  if (node.type === 'scalar') return scalarValue(node);
  if (node.type === 'list') return node.items.map(jsonOf);
  const object: JsonObject = {};
  for (const pair of node.pairs) {
    if (!isMergeKey(pair.key)) {
      put(object, textOf(pair.key), jsonOf(pair.value));
      continue;
    }
    // Of several merged maps, the first wins.
    for (const map of (mergedMaps(pair) ?? []).toReversed()) {
      for (const [key, value] of Object.entries(jsonOf(map) as JsonObject)) put(object, key, value);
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
    case 'float':
      return numberOf(node.value.replaceAll('_', ''));
    default:
      return node.value;
  }
}

function numberOf(text: string): number {
  // Number() takes no sign before a base, and a leading zero means octal.
  const magnitude = Number(text.replace(/^[+-]/, '').replace(/^0(?=[0-7]+$)/, '0o'));
  return text.startsWith('-') ? -magnitude : magnitude;
}

/** Undefined unless the text is YAML, and holds nothing but mappings. */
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
