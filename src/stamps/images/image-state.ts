import { IMAGES, PAUSE_IMAGES } from '../../flux/annotations.js';
import { annotationOf, stateOf } from '../../flux/metadata.js';
import type { ReviewRequest } from '../../model/request.js';
import type { Slot } from './image-slots.js';

/** The content of `fluxgate.dev/images`, which holds both maps as one JSON object. */
export interface ImageState {
  /** The value last set for each policy reference; null for one that has given none yet. */
  readonly followed: Map<string, string | null>;
  /** By `keptKey`: what a slot has from an earlier policy, while the one that it names has given nothing. */
  readonly kept: Map<string, string>;
}

// No policy reference holds it.
const SEPARATOR = '#';

export function pausesImages(object: unknown): boolean {
  return annotationOf(object, PAUSE_IMAGES) === 'true';
}

export function keptKey(reference: string, place: string): string {
  return reference + SEPARATOR + place;
}

export function imageStateOf(object: unknown): ImageState {
  const state: ImageState = { followed: new Map(), kept: new Map() };
  for (const [key, value] of Object.entries(stateOf(object, IMAGES) ?? {})) {
    if (!key.includes(SEPARATOR)) state.followed.set(key, typeof value === 'string' ? value : null);
    else if (typeof value === 'string') state.kept.set(key, value);
  }
  return state;
}

export function formatImageState({ followed, kept }: ImageState): string {
  const entries = [...followed, ...kept].sort(([one], [other]) => (one < other ? -1 : 1));
  return JSON.stringify(Object.fromEntries(entries));
}

/** An object restored from a backup brings its own state, which counts as far as its fields bear it out. */
export function stateBefore({ object, oldObject }: ReviewRequest, slots: readonly Slot[]): ImageState {
  if (oldObject) return imageStateOf(oldObject);
  const state = imageStateOf(object);
  for (const { reference, value } of slots) {
    const claimed = state.followed.get(reference);
    if (typeof claimed === 'string' && claimed !== value) state.followed.delete(reference);
  }
  const values = new Set(slots.map(({ value }) => value));
  for (const [key, value] of state.kept) if (!values.has(value)) state.kept.delete(key);
  return state;
}
