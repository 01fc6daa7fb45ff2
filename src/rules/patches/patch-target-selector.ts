import type { ObjectRule } from '../../model/rule.js';
import { parseSelector } from '../../syntax/label-selector.js';
import { entriesOf, PATCHED_KINDS } from './entries.js';
import { SELECTOR_KEYS } from './target.js';

export const patchTargetSelector: ObjectRule = {
  id: 'patch-target-selector',
  summary: "A target's labelSelector and annotationSelector must parse",
  severity: 'deny',
  kinds: PATCHED_KINDS,
  *check(subject) {
    for (const { field, target, reading } of entriesOf(subject)) {
      // kustomize never looks at the target of a patch that holds nothing.
      const doubtful = reading.patch.type === 'empty';
      for (const key of SELECTOR_KEYS) {
        const selector = target?.[key];
        const parsed = selector === undefined ? [] : parseSelector(selector);
        if (Array.isArray(parsed)) continue;
        yield { field: [...field, 'target', key], message: parsed.error, evidence: selector, doubtful };
      }
    }
  },
};
