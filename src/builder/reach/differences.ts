import { isDeepStrictEqual } from 'node:util';
import { isRemote } from '../../model/applied.js';
import type { BuiltObject } from '../../model/build.js';
import { storageKeyOf } from '../../model/object-id.js';
import { append } from '../../syntax/lists.js';
import type { Part } from '../cluster/expander.js';

/** One object that a change adds, edits or removes. */
export interface Difference {
  readonly before: BuiltObject | undefined;
  readonly after: BuiltObject | undefined;
  /** The later of the two that is there. */
  readonly object: BuiltObject;
}

// The same two are compared in each round.
const equals = new WeakMap<BuiltObject, BuiltObject>();

export function isSame(before: BuiltObject, after: BuiltObject): boolean {
  if (equals.get(before) === after) return true;
  const contentOf = (object: BuiltObject): unknown => [object.value, object.ciphertext, isRemote(object)];
  const isEqual = isDeepStrictEqual(contentOf(before), contentOf(after));
  if (isEqual) equals.set(before, after);
  return isEqual;
}

/** Between what one part has made on each side. */
export function differencesIn(old: Part | undefined, fresh: Part | undefined): Difference[] {
  const unmatched = new Map<string, BuiltObject[]>();
  for (const object of old?.expansion?.objects ?? []) append(unmatched, storageKeyOf(object.value), object);
  const differences: Difference[] = [];
  for (const after of fresh?.expansion?.objects ?? []) {
    const before = unmatched.get(storageKeyOf(after.value))?.shift();
    if (!before || !isSame(before, after)) differences.push({ before, after, object: after });
  }
  const removed = [...unmatched.values()].flat().map((before) => ({ before, after: undefined, object: before }));
  return [...differences, ...removed];
}
