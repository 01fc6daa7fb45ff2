import type { ObjectRule } from '../../model/rule.js';
import { PATCHED_KINDS, textFaults } from './entries.js';
import type { Inspection } from './reading.js';

const inspect: Inspection = ({ patch }, note) => {
  if (patch.type === 'unloaded') return;
  for (const { unread } of patch.documents) {
    if (unread === undefined) continue;
    const message =
      'kustomize stops reading before this; fix the indentation, or give a second document its own patches entry';
    note({ offset: unread, message });
  }
};

export const patchDroppedContent: ObjectRule = {
  id: 'patch-dropped-content',
  summary: 'kustomize should read the whole patch',
  severity: 'warn',
  kinds: PATCHED_KINDS,
  check: (subject) => textFaults(subject, inspect),
};
