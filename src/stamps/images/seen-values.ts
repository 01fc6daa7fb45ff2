import { IMAGES_SEEN } from '../../flux/annotations.js';
import { annotationOf, stateOf } from '../../flux/metadata.js';
import { map, shape, text } from '../../flux/view.js';
import { shortHash } from '../../syntax/digest.js';
import { listAt } from '../../syntax/json.js';

/** By policy reference: a hash of each value that a manifest has lately had in its fields, newest first. */
export type SeenValues = Map<string, readonly string[]>;

const asRecord = shape({ values: map, follows: text }).view;

export function seenValuesOf(object: unknown): SeenValues {
  const { values = {} } = asRecord(stateOf(object, IMAGES_SEEN));
  const hashesOf = (reference: string): string[] =>
    listAt(values, reference).filter((hash) => typeof hash === 'string');
  return new Map(Object.keys(values).map((reference) => [reference, hashesOf(reference)]));
}

/** The record that takes the place of the one on `oldObject`. */
export function formatSeenValues(seen: SeenValues, oldObject: unknown): string {
  return JSON.stringify({ values: Object.fromEntries(seen), follows: hashOfRecord(oldObject) });
}

/** The API server may call the webhook twice for one write. The second call finds the record that the first made. */
export function isRecordOfThisWrite(object: unknown, oldObject: unknown): boolean {
  return asRecord(stateOf(object, IMAGES_SEEN)).follows === hashOfRecord(oldObject);
}

function hashOfRecord(object: unknown): string {
  return shortHash(annotationOf(object, IMAGES_SEEN));
}
