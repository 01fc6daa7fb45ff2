import type { ObjectRule } from '../../model/rule.js';
import { TEMPLATE_MESSAGE } from '../../syntax/patch/problem.js';
import { PATCHED_KINDS, textFaults } from './entries.js';
import { loadProblems } from './load-problems.js';
import type { Inspection } from './reading.js';

const unloadable = loadProblems('template');

const inspect: Inspection = (reading, note) => {
  unloadable(reading, note);
  for (const { key, certain } of reading.mergedPairs) {
    if (key.type === 'map') note({ offset: key.start, message: TEMPLATE_MESSAGE, doubtful: !certain });
  }
};

export const patchTemplate: ObjectRule = {
  id: 'patch-template',
  summary: 'Helm does not render {{ }} in a patch',
  severity: 'deny',
  kinds: PATCHED_KINDS,
  check: (subject) => textFaults(subject, inspect),
};
