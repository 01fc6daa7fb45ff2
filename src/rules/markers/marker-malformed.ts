import { parsePolicyReference } from '../../syntax/markers.js';
import { fileRule } from '../files/file-rule.js';
import { markersOf, referenceOf } from './marker-comments.js';

const NOT_JSON = 'the comment is not a marker to Flux; write exactly # {"$imagepolicy": "NAMESPACE:NAME"}';

export const markerMalformed = fileRule({
  id: 'marker-malformed',
  summary: 'An image marker that Flux cannot read',
  severity: 'warn',
  *inspect(file) {
    for (const marker of markersOf(file)) {
      const { manifest, field, offset } = marker;
      const reference = referenceOf(marker);
      const parsed = reference === undefined ? { error: NOT_JSON } : parsePolicyReference(reference);
      if ('error' in parsed) yield { manifest, field, offset, message: parsed.error };
    }
  },
});
