import { patchTextRule } from './text-rule.js';

export const patchDroppedContent = patchTextRule({
  id: 'patch-dropped-content',
  summary: 'kustomize should read the whole patch',
  severity: 'warn',
  inspect({ patch }, note) {
    if (patch.type === 'unloaded') return;
    for (const { unread } of patch.documents) {
      if (unread === undefined) continue;
      const message =
        'kustomize stops reading before this; fix the indentation, or give a second document its own patches entry';
      note({ offset: unread, message });
    }
  },
});
