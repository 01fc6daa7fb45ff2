import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, type Scalar, type YAMLMap } from 'yaml';
import { plainType } from '../go-yaml/scalar-type.js';
import { isObject, type Json, type JsonObject } from '../json.js';
import { MAX_VALUE_DEPTH } from '../value-limits.js';
import { tooDeep } from '../yaml-depth.js';
import type { SyntaxProblem } from './documents.js';

export interface DocumentValue {
  /** Absent when there is a problem. */
  readonly value?: Json;
  readonly problem?: SyntaxProblem;
  /** The offset of each key that its mapping already had. The last value is kept. */
  readonly repeatedKeys: readonly number[];
}

// etcd stores at most 1.5 MiB an object, so aliases that expand to more values than this describe nothing real.
const MAX_VALUES = 2_000_000;

class Unreadable extends Error {
  readonly offset: number;
  constructor(
    node: unknown,
    message: string,
    readonly doubtful = false,
  ) {
    super(message);
    this.offset = offsetOf(node);
  }
}

const offsetOf = (node: unknown): number => (isNode(node) ? (node.range?.[0] ?? 0) : 0);

/** The library makes a number of what is too large for Go to take for one. */
function scalarValue({ value, source = '' }: Scalar): Json {
  return typeof value === 'number' && plainType(source, 'go-yaml-v3') === 'string' ? source : (value as Json);
}

/** A document as JSON. Unlike the library's `toJS`, it gives positions, and never a cycle or an endless expansion. */
export function valueOf(document: Document, readScalar = scalarValue): DocumentValue {
  const anchors = new Map<string, { value: Json; size: number; height: number }>();
  const repeatedKeys: number[] = [];
  let size = 0;
  let depth = 0;
  /** The lowest level reached within the node that is being read, aliases included. */
  let deepest = 0;

  function read(node: unknown): Json {
    if (isAlias(node)) {
      const anchored = anchors.get(node.source);
      if (!anchored) throw new Unreadable(node, 'this alias has no anchor above it; quote a value that starts with *');
      size += anchored.size;
      if (size > MAX_VALUES) throw new Unreadable(node, `aliases expand to more than ${MAX_VALUES} values`);
      deepest = Math.max(deepest, depth + anchored.height);
      if (deepest > MAX_VALUE_DEPTH) throw new Unreadable(node, tooDeep(MAX_VALUE_DEPTH), true);
      return anchored.value;
    }
    if (!isNode(node)) return null;
    const before = size++;
    const deepestBefore = deepest;
    depth += 1;
    deepest = depth;
    const value = readContent(node);
    depth -= 1;
    if (node.anchor) anchors.set(node.anchor, { value, size: size - before, height: deepest - depth });
    deepest = Math.max(deepest, deepestBefore);
    return value;
  }

  function readContent(node: Node): Json {
    if (isMap(node)) return readMap(node);
    if (isSeq(node)) return node.items.map(read);
    return isScalar(node) ? readScalar(node) : null;
  }

  function readMap(map: YAMLMap): JsonObject {
    const own = new Map<string, Json>();
    const merged = new Map<string, Json | undefined>();
    for (const pair of map.items) {
      const key = read(pair.key);
      if (typeof key === 'object' && key !== null) {
        throw new Unreadable(pair.key, 'a key cannot be a list or a mapping; quote a value that starts with { or [');
      }
      const value = read(pair.value);
      if (key === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
        for (const source of [value].flat()) {
          if (!isObject(source)) throw new Unreadable(pair.key, '"<<" takes a mapping or a list of mappings');
          for (const [name, inherited] of Object.entries(source)) if (!merged.has(name)) merged.set(name, inherited);
        }
        continue;
      }
      if (own.has(String(key))) repeatedKeys.push(offsetOf(pair.key));
      own.set(String(key), value);
    }
    return Object.fromEntries(merged.size === 0 ? own : [...merged, ...own]);
  }

  try {
    return { value: read(document.contents), repeatedKeys };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const { offset, message, doubtful } = error;
    return { problem: { offset, message, doubtful }, repeatedKeys };
  }
}
