import type { FileRule } from '../../model/rule.js';
import { markersOf } from './marker-comments.js';

const MESSAGES = {
  above: 'a marker on a line of its own is never read; put it after the value, on its line',
  alias: 'a marker on an alias is never read; put it on the anchored value',
  collection: 'a marker on a mapping or a list is never read; put it after the one value that it sets',
};

export const markerMisplaced: FileRule = {
  id: 'marker-misplaced',
  summary: 'An image marker that does not follow a single value',
  severity: 'warn',
  needs: 'file',
  *check(file) {
    for (const { manifest, field, offset, place } of markersOf(file)) {
      if (place !== 'scalar') yield { manifest, field, offset, message: MESSAGES[place] };
    }
  },
};
