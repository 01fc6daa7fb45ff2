import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, type Pair, type YAMLMap } from 'yaml';
import type { FieldPath } from './json.js';
import { LineIndex, type TextPosition } from './text-position.js';
import { parseLeniently } from './yaml-file/documents.js';

export interface FieldPosition {
  /** Of the field's key or list entry; for a field that is absent, of the nearest one above it. */
  readonly offset: number;
  /** The field's value, when it is there. */
  readonly node?: Node;
}

/** Finds a field in a parsed document, through aliases and merge keys. */
export function locateField(document: Document, field: FieldPath): FieldPosition {
  let node = resolve(document, document.contents);
  let offset = node?.range?.[0] ?? 0;
  for (const step of field) {
    const pair = isMap(node) ? pairIn(document, node, String(step), new Set()) : undefined;
    const start = isSeq(node) && typeof step === 'number' ? node.items[step] : pair?.key;
    if (!isNode(start)) return { offset };
    offset = start.range?.[0] ?? offset;
    node = resolve(document, pair ? pair.value : start);
  }
  return { offset, node };
}

/** In the first document of a text, such as a patch. Empty where there is none. */
export function positionOfField(text: string, field: FieldPath): Partial<TextPosition> {
  const [document] = parseLeniently(text).documents;
  return document ? new LineIndex(text).positionOf(locateField(document, field).offset) : {};
}

function resolve(document: Document, node: unknown): Node | undefined {
  if (isAlias(node)) return node.resolve(document);
  return isNode(node) ? node : undefined;
}

function pairIn(document: Document, map: YAMLMap, name: string, visited: Set<YAMLMap>): Pair | undefined {
  if (visited.has(map)) return undefined;
  visited.add(map);
  const named = (wanted: string): Pair | undefined =>
    map.items.findLast(({ key }) => {
      const scalar = resolve(document, key);
      return isScalar(scalar) && scalar.source === wanted;
    });
  const own = named(name);
  if (own) return own;

  const merged = resolve(document, named('<<')?.value);
  for (const item of isSeq(merged) ? merged.items : [merged]) {
    const source = resolve(document, item);
    const pair = isMap(source) ? pairIn(document, source, name, visited) : undefined;
    if (pair) return pair;
  }
  return undefined;
}
