import type { JsonObject } from '../syntax/json.js';
import { annotationOf } from './metadata.js';

export const DECRYPT = 'kustomize.toolkit.fluxcd.io/decrypt';

/** kustomize-controller reads this from an annotation, and not from a label. */
export function optsOutOfDecryption(object: JsonObject): boolean {
  return annotationOf(object, DECRYPT)?.toLowerCase() === 'disabled';
}
