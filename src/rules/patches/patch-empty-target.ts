import type { ObjectRule } from '../../model/rule.js';
import { entriesOf, PATCHED_KINDS } from './entries.js';
import { deletesObjects } from './merge-identity.js';
import { TARGET_KEYS } from './target.js';

export const patchEmptyTarget: ObjectRule = {
  id: 'patch-empty-target',
  summary: 'An empty target selects every object',
  severity: 'warn',
  kinds: PATCHED_KINDS,
  *check(subject) {
    for (const { list, field, target, reading } of entriesOf(subject)) {
      if (!target || target.partial || list !== 'patches') continue;
      const deletes = deletesObjects(reading.patch);
      // Whoever writes ".*" means every object, unless the patch deletes them.
      const narrows = (condition = ''): boolean => condition.trim() !== '' && !(deletes && /^\.[*+]$/.test(condition));
      if (TARGET_KEYS.some((key) => narrows(target[key]))) continue;
      const message = deletes
        ? 'this target selects every object, so the patch deletes them all; add target.kind and target.name'
        : 'an empty target selects every object; add target.kind and target.name, or write name: ".*" to mean all';
      yield { field: [...field, 'target'], message };
    }
  },
};
