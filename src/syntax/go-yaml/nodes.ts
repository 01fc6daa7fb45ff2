/** Offsets are into the text that was read. An alias is the very node that it names, so nodes may be shared. */
export type YamlNode = Scalar | Sequence | Mapping;

export interface Scalar {
  readonly type: 'scalar';
  readonly start: number;
  readonly end: number;
  readonly value: string;
  readonly style: 'plain' | 'single' | 'double' | 'block';
  tag: string | undefined;
}

export interface Sequence {
  readonly type: 'list';
  readonly start: number;
  readonly items: YamlNode[];
}

export interface Mapping {
  readonly type: 'map';
  readonly start: number;
  /** In written order, repeated keys and merge keys included. */
  readonly pairs: Pair[];
}

export interface Pair {
  readonly key: YamlNode;
  readonly value: YamlNode;
}

export function scalar(value: string, style: Scalar['style'], start: number, end: number): Scalar {
  return { type: 'scalar', start, end, value, style, tag: undefined };
}

/** Empty for a list or a map, as in go-yaml's own nodes. */
export function textOf(node: YamlNode | undefined): string {
  return node?.type === 'scalar' ? node.value : '';
}

export function isMergeKey(key: YamlNode): boolean {
  return key.type === 'scalar' && key.value === '<<' && key.style === 'plain' && key.tag === undefined;
}

/** The maps that a `<<` pair merges, or undefined where Go refuses its value. */
export function mergedMaps({ key, value }: Pair): readonly Mapping[] | undefined {
  if (value.type === 'map') return [value];
  const isAlias = value.start < key.start;
  if (value.type === 'scalar' || isAlias) return undefined;
  return value.items.every((item) => item.type === 'map') ? value.items : undefined;
}

// Up to this many, comparing keys is cheaper than building a set of them.
const FEW_PAIRS = 12;

/** The pairs whose key is that of an earlier one; undefined when there are none. */
export function repeatedPairs({ pairs }: Mapping): Set<Pair> | undefined {
  const seen = pairs.length > FEW_PAIRS ? new Set<string>() : undefined;
  let repeated: Set<Pair> | undefined;
  for (const pair of pairs) {
    const name = textOf(pair.key);
    const isRepeated = seen ? seen.has(name) : firstNamed(pairs, name) !== pair;
    seen?.add(name);
    if (!isRepeated) continue;
    repeated ??= new Set();
    repeated.add(pair);
  }
  return repeated;
}

function firstNamed(pairs: readonly Pair[], name: string): Pair | undefined {
  for (const pair of pairs) if (textOf(pair.key) === name) return pair;
  return undefined;
}

/** Calls `visit` for every map at or below `node`, but for those within keys. */
export function forEachMap(node: YamlNode, visit: (map: Mapping) => void): void {
  if (node.type === 'list') {
    for (const item of node.items) forEachMap(item, visit);
  } else if (node.type === 'map') {
    visit(node);
    for (const { value } of node.pairs) forEachMap(value, visit);
  }
}
