import type { ObjectRule } from '../../model/rule.js';
import { entriesOf, PATCHED_KINDS } from './entries.js';
import { identityOf } from './merge-identity.js';

export const patchTargetForbidden: ObjectRule = {
  id: 'patch-target-forbidden',
  summary: 'A patch for several objects cannot have a target',
  severity: 'deny',
  kinds: PATCHED_KINDS,
  *check(subject) {
    for (const { field, target, reading } of entriesOf(subject)) {
      const { objects } = reading.patch;
      if (!target || objects.length < 2) continue;
      yield {
        field: [...field, 'target'],
        message: `a patch with ${objects.length} objects cannot have a target; remove the target, or give each object its own entry`,
        evidence: JSON.stringify(objects.map(identityOf)),
      };
    }
  },
};
