import {
  isMergeKey,
  type Mapping,
  mergedMaps,
  repeatedPairs,
  type Sequence,
  textOf,
  type YamlNode,
} from '../go-yaml/nodes.js';
import { contradictsTag, isInfinite, isNull, scalarType } from '../go-yaml/scalar-type.js';
import { BAD_MERGE_MESSAGE, type Problem, problemAt, TEMPLATE_MESSAGE } from './problem.js';

/** One item of a JSON patch, as written: any member may be missing or of the wrong type. */
export interface Operation {
  readonly node: YamlNode;
  readonly op: YamlNode | undefined;
  readonly path: YamlNode | undefined;
  readonly from: YamlNode | undefined;
  readonly value: YamlNode | undefined;
}

export const OPERATION_NAMES: readonly string[] = ['add', 'remove', 'replace', 'move', 'copy', 'test'];

export function operationsOf(list: Sequence): Operation[] {
  return list.items.map((node) => ({
    node,
    op: memberOf(node, 'op'),
    path: memberOf(node, 'path'),
    from: memberOf(node, 'from'),
    value: memberOf(node, 'value'),
  }));
}

/** In a JSON patch the last of two equal keys wins, and so does a `<<` over the keys before it. */
export function memberOf(node: YamlNode, name: string): YamlNode | undefined {
  if (node.type !== 'map') return undefined;
  let member: YamlNode | undefined;
  for (const pair of node.pairs) {
    if (textOf(pair.key) === name) member = pair.value;
    if (!isMergeKey(pair.key)) continue;
    const merged = mergedMaps(pair)?.map((map) => memberOf(map, name));
    member = merged?.find(Boolean) ?? member;
  }
  return member;
}

/** The node's text if it becomes a JSON string. */
export function stringOf(node: YamlNode | undefined): string | undefined {
  return node?.type === 'scalar' && scalarType(node, 'go-yaml-v2') === 'string' ? node.value : undefined;
}

export function itemProblems(list: Sequence): Problem[] {
  return list.items
    .filter((item) => item.type !== 'map' && !isNull(item))
    .map((item) =>
      problemAt(item, 'an operation must be a map; write "op: ..." and "path: ...", with a space after each colon'),
    );
}

/** What stops kustomize from turning a YAML patch into JSON. */
export function conversionProblems(root: YamlNode): Problem[] {
  const problems: Problem[] = [];

  // A value that a later key overwrites is decoded, but never reaches the JSON.
  function visit(node: YamlNode, kept: boolean): void {
    if (node.type === 'list') {
      for (const item of node.items) visit(item, kept);
    } else if (node.type === 'map') {
      visitMap(node, kept && !mayOverwrite(node));
    } else if (contradictsTag(node)) {
      problems.push(problemAt(node, `the value does not fit its tag ${node.tag}; remove the tag`));
    } else if (kept && isInfinite(node)) {
      problems.push(problemAt(node, 'JSON has no .inf or .nan; quote the value'));
    }
  }

  function visitMap(map: Mapping, kept: boolean): void {
    for (const pair of map.pairs) {
      const { key } = pair;
      if (key.type === 'map') problems.push(problemAt(key, TEMPLATE_MESSAGE, 'template'));
      else if (key.type === 'list') problems.push(problemAt(key, 'a list cannot be a key; quote it'));
      else if (kept && isNull(key)) problems.push(problemAt(key, 'a key cannot be null; quote it'));
      else if (isMergeKey(key) && !mergedMaps(pair)) problems.push(problemAt(key, BAD_MERGE_MESSAGE));
      else visit(key, false);
      visit(pair.value, kept);
    }
  }

  visit(root, true);
  return problems;
}

function mayOverwrite(map: Mapping): boolean {
  return repeatedPairs(map) !== undefined || map.pairs.some(({ key }) => isMergeKey(key));
}
