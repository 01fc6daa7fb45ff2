import { asObject } from '../../flux/views/common.js';
import { readDocument } from '../../syntax/go-yaml/document.js';
import { isMergeKey, repeatedPairs, type YamlNode } from '../../syntax/go-yaml/nodes.js';
import { scalarType } from '../../syntax/go-yaml/scalar-type.js';
import { jsonOf } from '../../syntax/go-yaml/to-json.js';
import { isObject, type JsonObject, objectAt } from '../../syntax/json.js';
import type { HelmDocument } from '../helm/documents.js';

// Without a post-renderer, Flux only has kustomize read the output and print it again. Nearly all output is so plain
// that this changes nothing, and then a run of kustomize is saved. Anything else is left to it.

const DECIMAL = /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;
const DATE = /^\d{4}-\d/;

/** One object for each document; undefined unless kustomize is sure to give the same. */
export function plainObjects(documents: readonly HelmDocument[]): JsonObject[] | undefined {
  const objects = documents.map(({ text }) => plainObject(text));
  if (!objects.every((object) => object !== undefined)) return undefined;
  return new Set(objects.map(nameWithKind)).size === objects.length ? objects : undefined;
}

/** Whether two objects of one name are the same depends on their kind's scope, which is for kustomize to say. */
function nameWithKind(value: JsonObject): string {
  const { kind, metadata } = asObject(value);
  return `${kind} ${metadata.name}`;
}

function plainObject(text: string): JsonObject | undefined {
  let root: YamlNode;
  try {
    const document = readDocument(text, { dialect: 'go-yaml-v3' });
    if (document.unread !== undefined || text.includes('\r') || !isPlain(document.root, text)) return undefined;
    root = document.root;
  } catch {
    return undefined;
  }
  const value = jsonOf(root);
  const { apiVersion, kind, metadata } = asObject(value);
  if (!isObject(value) || !apiVersion || !kind || kind.endsWith('List') || !metadata.name) return undefined;

  // kustomize makes a text of each annotation, and drops them where there are none.
  const written = objectAt(value, 'metadata') ?? {};
  const annotations = written.annotations ?? {};
  if (!isObject(annotations) || Object.values(annotations).some((one) => typeof one !== 'string')) return undefined;
  if (Object.keys(annotations).length === 0) delete written.annotations;
  return value;
}

function isPlain(node: YamlNode, text: string, inBraces = false): boolean {
  if (node.type !== 'scalar') {
    const isBraced = inBraces || /^(?:&\S+\s+)?[{[]/.test(text.slice(node.start, node.start + 100));
    const isPlainHere = (inner: YamlNode): boolean => isPlain(inner, text, isBraced);
    if (node.type === 'list') return node.items.every(isPlainHere);
    const isText = (key: YamlNode): boolean =>
      key.type === 'scalar' && scalarType(key, 'go-yaml-v2') === 'string' && !isMergeKey(key);
    return (
      !repeatedPairs(node) &&
      node.pairs.every(({ key, value }) => isText(key) && isPlainHere(key) && isPlainHere(value))
    );
  }
  // In `{ a: }`, kustomize makes a text of what is missing.
  if (inBraces && node.style === 'plain' && node.value === '') return false;
  if (node.tag !== undefined) return false;
  // kustomize prints a folded text, or one that starts with white space, in a way that may read back as another.
  if (node.style === 'block') return text[node.start] === '|' && !/^\s/.test(node.value);
  if (node.style !== 'plain') return true;
  const type = scalarType(node, 'go-yaml-v3');
  if (type !== scalarType(node, 'go-yaml-v2')) return false;
  return type === 'string' ? !DATE.test(node.value) : type === 'null' || type === 'bool' || DECIMAL.test(node.value);
}
