import { map, shape } from '../../flux/view.js';
import { asObject } from '../../flux/views/common.js';
import type { BuiltObject } from '../../model/build.js';
import type { JsonObject } from '../../syntax/json.js';
import { keysOf } from '../../syntax/keys.js';

const asApplier = shape({ spec: shape({ commonMetadata: shape({ annotations: map }) }) }).view;

/** A null counts as an empty string. */
export function keysWithoutString(entries: JsonObject = {}): string[] {
  return keysOf(entries).filter((key) => typeof (entries[key] ?? '') !== 'string');
}

/** Where Flux adds labels or annotations of its own, it reads the object's as strings or, failing that, as none. */
export function isDroppedByFlux({ value, applier, rendering }: BuiltObject, name: 'labels' | 'annotations'): boolean {
  if (rendering) return false;
  const addsSome = name === 'labels' || keysOf(asApplier(applier.value).spec.commonMetadata.annotations).length > 0;
  return addsSome && keysWithoutString(asObject(value).metadata[name]).length > 0;
}
