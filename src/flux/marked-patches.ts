import type { JsonObject } from '../syntax/json.js';
import { MARKER_KEY } from '../syntax/markers.js';
import { RESOLVE_MARKERS } from './annotations.js';
import type { Kind } from './kinds.js';
import { annotationOf } from './metadata.js';
import { type PatchText, patchTextsOf } from './patches.js';

// A review reads each of them several times.
export const MAX_MARKED_KIB = 64;

export function resolvesMarkers(object: unknown): boolean {
  return annotationOf(object, RESOLVE_MARKERS) === 'true';
}

/** The patch strings with markers that the object asks to have resolved; undefined when they are past the limit. */
export function markedPatchesOf(kind: Kind, object: JsonObject | undefined): PatchText[] | undefined {
  if (!object || !resolvesMarkers(object)) return [];
  const patches = [...patchTextsOf(kind, object)].filter(({ text }) => text.includes(MARKER_KEY));
  return patches.reduce((length, { text }) => length + text.length, 0) > MAX_MARKED_KIB * 1024 ? undefined : patches;
}
