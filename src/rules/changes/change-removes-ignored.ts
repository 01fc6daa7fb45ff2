import { fieldOfPointer, ignoredPointersOf } from '../../flux/ignored-fields.js';
import { describeObject } from '../../model/object-id.js';
import type { ChangeRule } from '../../model/rule.js';
import { valueAt } from '../../syntax/json.js';

const UNLESS = 'unless another writer has set it or it is at its default';

export const changeRemovesIgnored: ChangeRule = {
  id: 'change-removes-ignored',
  summary: "A field that its Kustomization's spec.ignore names is removed, and later applies fail",
  severity: 'warn',
  needs: 'change',
  *check({ objects }) {
    for (const { before, after, hold } of objects) {
      if (!before || !after || after.rendering || hold?.cause !== 'ignore-rule') continue;
      for (const pointer of new Set(ignoredPointersOf(after.value, after.applier.value))) {
        const field = fieldOfPointer(before.value, pointer);
        if (valueAt(before.value, ...field) === undefined || valueAt(after.value, ...field) !== undefined) continue;
        const cause = `this is removed while spec.ignore of ${describeObject(after.applier.value)} names it`;
        const effect = `Flux fails on each edit of the object, ${UNLESS}`;
        yield { object: after, field, message: `${cause}, so ${effect}; keep it, or take it out of spec.ignore first` };
      }
    }
  },
};
