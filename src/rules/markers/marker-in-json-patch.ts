import { fileRule } from '../files/file-rule.js';
import { isJsonPatch, USE_REPLACEMENTS } from './marker-comments.js';

const message = `image automation skips JSON patch files; ${USE_REPLACEMENTS}`;

export const markerInJsonPatch = fileRule({
  id: 'marker-in-json-patch',
  summary: 'An image marker in a JSON patch file, which is never updated',
  severity: 'warn',
  *inspect({ manifests }) {
    for (const manifest of manifests.filter(isJsonPatch)) {
      for (const { field, offset } of manifest.markers) yield { manifest, field, offset, message };
    }
  },
});
