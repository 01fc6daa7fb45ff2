import { isMergeKey, type Mapping, type Pair, repeatedPairs, textOf, type YamlNode } from '../go-yaml/nodes.js';
import { nodeAt } from './merge-documents.js';

/** A pair of a strategic merge patch, and how kustomize comes to it. */
export interface MergedPair extends Pair {
  /** The pair under which its map stands, directly or in a list. Absent at the top. */
  readonly parent: MergedPair | undefined;
  /** Whether kustomize merges it into every object that it patches. Whether it enters a list depends on the object. */
  readonly certain: boolean;
}

const REWRITTEN_METADATA = ['labels', 'annotations', 'namespace'];

/** Whether this is the object's own `metadata`. */
export function isMetadata(pair: MergedPair | undefined): boolean {
  return pair !== undefined && !pair.parent && textOf(pair.key) === 'metadata';
}

/**
 * Every pair, at any depth. For a patch with a target, kustomize first overwrites the apiVersion and namespace and
 * turns the labels and annotations into plain text, so whatever was wrong in those never gets merged.
 */
export function mergedPairsOf(objects: readonly Mapping[], targeted: boolean): MergedPair[] {
  const pairs: MergedPair[] = [];

  function walk(node: YamlNode, parent: MergedPair | undefined, reached: boolean): void {
    if (node.type === 'list') for (const item of node.items) walk(item, parent, false);
    if (node.type !== 'map') return;
    const merged = reached && textOf(nodeAt(node, '$patch')) !== 'delete';
    const repeated = repeatedPairs(node);
    for (const written of node.pairs) {
      const { key, value } = written;
      const certain = merged && !repeated?.has(written) && !isMergeKey(key) && !(targeted && isRewritten(key, parent));
      const pair = { key, value, parent, certain };
      pairs.push(pair);
      walk(value, pair, certain);
    }
  }

  for (const object of objects) walk(object, undefined, true);
  return pairs;
}

function isRewritten(key: YamlNode, parent: MergedPair | undefined): boolean {
  return parent ? isMetadata(parent) && REWRITTEN_METADATA.includes(textOf(key)) : textOf(key) === 'apiVersion';
}
