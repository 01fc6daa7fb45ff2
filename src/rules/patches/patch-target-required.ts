import type { ObjectRule } from '../../model/rule.js';
import { entriesOf, PATCHED_KINDS } from './entries.js';

export const patchTargetRequired: ObjectRule = {
  id: 'patch-target-required',
  summary: 'A JSON patch needs a target',
  severity: 'deny',
  kinds: PATCHED_KINDS,
  *check(subject) {
    for (const { list, field, target, reading } of entriesOf(subject)) {
      if (reading.patch.type !== 'json6902' && list !== 'patchesJson6902') continue;
      const lacksName = list === 'patchesJson6902' && target?.name === undefined && !target?.partial;
      if (target && !lacksName) continue;
      const message = target
        ? 'patchesJson6902 needs a target.name; add one, or move the entry to patches'
        : 'a JSON patch needs a target; add target.kind and target.name';
      const evidence = reading.pointers.map(({ text }) => text).join('\n');
      yield { field: [...field, 'target'], message, evidence };
    }
  },
};
