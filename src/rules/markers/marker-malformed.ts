import type { FileRule } from '../../model/rule.js';
import { parsePolicyReference } from '../../syntax/markers.js';
import { markersOf, referenceOf } from './marker-comments.js';

const NOT_JSON = 'the comment is not a marker to Flux; write exactly # {"$imagepolicy": "NAMESPACE:NAME"}';

export const markerMalformed: FileRule = {
  id: 'marker-malformed',
  summary: 'An image marker that Flux cannot read',
  severity: 'warn',
  needs: 'file',
  *check(file) {
    for (const marker of markersOf(file)) {
      const { manifest, field, offset } = marker;
      const reference = referenceOf(marker);
      const parsed = reference === undefined ? { error: NOT_JSON } : parsePolicyReference(reference);
      if ('error' in parsed) yield { manifest, field, offset, message: parsed.error };
    }
  },
};
