import type { ObjectRule } from '../../model/rule.js';
import { kustomizeInputOf, PATCHED_KINDS } from './entries.js';
import type { Inspection } from './reading.js';
import { textFaults } from './text-rule.js';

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
  check: (subject) => [...kustomizeInputOf(subject).skipped, ...textFaults(subject, inspect)],
};
