import type { FileRule } from '../../model/rule.js';
import { isJsonPatch, USE_REPLACEMENTS } from './marker-comments.js';

const message = `image automation skips JSON patch files; ${USE_REPLACEMENTS}`;

export const markerInJsonPatch: FileRule = {
  id: 'marker-in-json-patch',
  summary: 'An image marker in a JSON patch file, which is never updated',
  severity: 'warn',
  needs: 'file',
  *check({ manifests }) {
    for (const manifest of manifests.filter(isJsonPatch)) {
      for (const { field, offset } of manifest.markers) yield { manifest, field, offset, message };
    }
  },
};
