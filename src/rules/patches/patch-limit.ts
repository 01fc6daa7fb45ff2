import type { ObjectRule } from '../../model/rule.js';
import { PATCHED_KINDS, textFaults, workloadOf } from './entries.js';
import type { Inspection } from './reading.js';

const inspect: Inspection = ({ patch }, note) => {
  for (const { cause, offset, message } of patch.problems) {
    if (cause === 'limit') note({ offset, message: `${message}, so it is not checked; simplify it, or split it up` });
  }
};

export const patchLimit: ObjectRule = {
  id: 'patch-limit',
  summary: 'A patch is past the limits of what fluxgate checks',
  severity: 'warn',
  kinds: PATCHED_KINDS,
  check: (subject) => [...workloadOf(subject).skipped, ...textFaults(subject, inspect)],
};
