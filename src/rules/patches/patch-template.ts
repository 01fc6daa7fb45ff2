import { TEMPLATE_MESSAGE } from '../../syntax/patch/problem.js';
import { loadProblems, patchTextRule } from './text-rule.js';

const unloadable = loadProblems('template');

export const patchTemplate = patchTextRule({
  id: 'patch-template',
  summary: 'Helm does not render {{ }} in a patch',
  severity: 'deny',
  inspect(reading, note) {
    unloadable(reading, note);
    for (const { key, certain } of reading.mergedPairs) {
      if (key.type === 'map') note({ offset: key.start, message: TEMPLATE_MESSAGE, doubtful: !certain });
    }
  },
});
