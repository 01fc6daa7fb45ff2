import { fieldOf } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { RelatedRule } from '../../model/rule.js';
import { textOf, type YamlNode } from '../../syntax/go-yaml/nodes.js';
import { type FieldPath, valueAt } from '../../syntax/json.js';
import { dataOf } from './referenced-data.js';
import { rootOf } from './values-document.js';
import { type ValuesReference, valuesReferencesOf } from './values-references.js';

export const valuesTargetOverridden: RelatedRule = {
  id: 'values-target-overridden',
  summary: 'A later values document replaces the value that a targetPath sets',
  severity: 'warn',
  kinds: ['HelmRelease'],
  needs: 'data',
  *check(subject) {
    const { values } = asRelease(subject.object).spec;
    const placed = new Map<ValuesReference, FieldPath>();
    for (const [index, reference] of valuesReferencesOf(subject).entries()) {
      const { target } = reference;
      // What `spec.values` also has is merged last, and is another rule's concern.
      if (target && valueAt(values, ...target) === undefined) placed.set(reference, target);
      if (reference.targetPath !== '' || reference.optional || placed.size === 0) continue;

      const root = rootOf(dataOf(subject, reference));
      for (const [earlier, path] of placed) {
        if (!replaces(root, path)) continue;
        placed.delete(earlier);
        yield {
          field: fieldOf(earlier.entry, 'targetPath'),
          message: `the document of valuesFrom[${index}] comes later and replaces this value; move this entry after it`,
        };
      }
    }
  },
};

// Maps are merged key by key; anything else takes the place of all that was there.
function replaces(root: YamlNode | undefined, path: FieldPath): boolean {
  let node = root;
  for (const step of path) {
    if (node?.type !== 'map') break;
    node = node.pairs.findLast(({ key }) => textOf(key) === step)?.value;
  }
  return node !== undefined && node !== root;
}
