import { dataOf, readDocument } from '../../flux/referenced-data.js';
import { targetOf, type ValuesReference, valuesReferencesOf } from '../../flux/values-references.js';
import type { Rule } from '../../review/rule.js';
import { type FieldPath, valueAt } from '../../syntax/json.js';

export const valuesTargetOverridden: Rule = {
  id: 'values-target-overridden',
  summary: 'A later values document replaces the value that a targetPath sets',
  severity: 'warn',
  kinds: ['HelmRelease'],
  needs: 'data',
  *check(subject) {
    const placed = new Map<ValuesReference, FieldPath>();
    for (const [index, reference] of valuesReferencesOf(subject).entries()) {
      const target = targetOf(reference);
      // What `spec.values` also has is merged last, and is another rule's concern.
      if (target && valueAt(subject.object, 'spec', 'values', ...target) === undefined) placed.set(reference, target);
      if (reference.targetPath !== '' || reference.optional || placed.size === 0) continue;

      const document = readDocument(dataOf(subject, reference) ?? '');
      for (const [earlier, path] of placed) {
        if (valueAt(document, 'value', ...path) === undefined) continue;
        placed.delete(earlier);
        yield {
          field: [...earlier.field, 'targetPath'],
          message: `the document of valuesFrom[${index}] comes later and replaces this value; move this entry after it`,
        };
      }
    }
  },
};
