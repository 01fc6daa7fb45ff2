import { isMergeKey, type Mapping, type Pair, textOf, type YamlNode } from '../go-yaml/nodes.js';
import { fieldOf } from './merge-documents.js';

/** A pair of a strategic merge patch, and how kustomize comes to it. */
export interface MergedPair extends Pair {
  /** The keys above it, with `[]` for a list. Valid only during the visit. */
  readonly parents: readonly string[];
  /** Whether kustomize merges it into every object that it patches. Whether it gets into a list depends on the object. */
  readonly certain: boolean;
}

const REWRITTEN_METADATA = ['labels', 'annotations', 'namespace'];

/**
 * Visits every pair. For a patch with a target, kustomize first overwrites the apiVersion and namespace and turns the
 * labels and annotations into plain text, so whatever was wrong in those never gets merged.
 */
export function walkMerge(object: Mapping, targeted: boolean, visit: (pair: MergedPair) => void): void {
  const parents: string[] = [];

  function isRewritten(key: string): boolean {
    if (parents.length === 0) return key === 'apiVersion';
    return parents.length === 1 && parents[0] === 'metadata' && REWRITTEN_METADATA.includes(key);
  }

  function descend(step: string, node: YamlNode, certain: boolean): void {
    if (node.type === 'scalar') return;
    parents.push(step);
    if (node.type === 'map') walk(node, certain);
    else for (const item of node.items) descend('[]', item, false);
    parents.pop();
  }

  function walk(map: Mapping, reached: boolean): void {
    const certain = reached && textOf(fieldOf(map, '$patch')) !== 'delete';
    const seen = map.pairs.length > 1 ? new Set<string>() : undefined;
    for (const { key, value } of map.pairs) {
      const name = textOf(key);
      const counts = certain && !seen?.has(name) && !isMergeKey(key) && !(targeted && isRewritten(name));
      seen?.add(name);
      visit({ key, value, parents, certain: counts });
      descend(name, value, counts);
    }
  }

  walk(object, true);
}
