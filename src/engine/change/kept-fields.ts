import { isDeepStrictEqual } from 'node:util';
import { fieldOfPointer, ignoredPointersOf } from '../../flux/ignored-fields.js';
import { kindOf } from '../../flux/kinds.js';
import { hasSetting, isApplied } from '../../model/applied.js';
import type { BuiltObject } from '../../model/build.js';
import type { Hold } from '../../model/change.js';
import { describeObject } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import { wantsImages } from '../../stamps/images/image-slots.js';
import { fieldChanges } from '../../syntax/field-changes.js';
import { withValues } from '../../syntax/json-tree.js';
import { type Json, type JsonObject, valueAt } from '../../syntax/json.js';
import { someOf } from '../../syntax/lists.js';
import { withoutImageSlots } from './stamped.js';

// What an object that exists keeps when kustomize-controller applies a new version of it.

export interface Kept {
  /** As the cluster will hold it. */
  readonly object: BuiltObject;
  readonly hold: Hold;
}

/** Undefined where the cluster takes all of the new version. */
export function keptBy(old: BuiltObject, object: BuiltObject, policy: Policy): Kept | undefined {
  const setting = settingThatSkips(object);
  if (setting) {
    const text = `${describeObject(object.value)} has kustomize.toolkit.fluxcd.io/${setting}, so Flux does not update it`;
    return { object: { ...old, applier: object.applier }, hold: { cause: 'annotation', effect: 'missed', text } };
  }
  const automated = withAutomatedFields(old, object, policy);
  return withIgnoredFields(old, automated?.object ?? object) ?? automated;
}

function settingThatSkips(object: BuiltObject): string | undefined {
  if (hasSetting(object, 'ssa', 'ifnotpresent')) return 'ssa: IfNotPresent';
  if (isApplied(object)) return undefined;
  return hasSetting(object, 'ssa', 'ignore') ? 'ssa: Ignore' : 'reconcile: disabled';
}

/** What Git has in a field that an ImagePolicy sets does not count. */
function withAutomatedFields(old: BuiltObject, object: BuiltObject, policy: Policy): Kept | undefined {
  if (!kindOf(object.value) || !wantsImages(object.value)) return undefined;
  const [was, is] = [old, object].map(({ value }) => withoutImageSlots(value, policy));
  const automated = fieldChanges(old.value, object.value).filter(({ field, fieldBefore, after }) => {
    const masked = valueAt(is, ...field);
    return !isDeepStrictEqual(masked, after) && isDeepStrictEqual(masked, valueAt(was, ...fieldBefore));
  });
  if (automated.length === 0) return undefined;
  const value = withValues(
    object.value,
    automated.map(({ field, before }) => ({ path: field, value: before })),
  );
  const text = 'an ImagePolicy sets that; change the policy, or pause it';
  return { object: { ...object, value }, hold: { cause: 'image-policy', effect: 'missed', text } };
}

function withIgnoredFields(old: BuiltObject, object: BuiltObject): Kept | undefined {
  const differing = ignoredPointersOf(object.value, object.applier.value).filter((pointer) => {
    const [was, is] = [old, object].map(({ value, ciphertext }) => [at(value, pointer), at(ciphertext, pointer)]);
    return !isDeepStrictEqual(was, is);
  });
  if (differing.length === 0) return undefined;
  const value = withOldValues(object.value, old.value, differing);
  const ciphertext = object.ciphertext && withOldValues(object.ciphertext, old.ciphertext, differing);
  const text = `spec.ignore of ${describeObject(object.applier.value)} keeps ${someOf(differing)} as it is`;
  return { object: { ...object, value, ciphertext }, hold: { cause: 'ignore-rule', effect: 'missed', text } };
}

function withOldValues(value: JsonObject, old: JsonObject | undefined, pointers: readonly string[]): JsonObject {
  const changes = pointers.map((pointer) => {
    const field = fieldOfPointer(value, pointer);
    // A parent that is removed with the field stays with it.
    const missing = field.findIndex((_, depth) => valueAt(value, ...field.slice(0, depth + 1)) === undefined);
    const path = missing === -1 ? field : field.slice(0, missing + 1);
    return { path, value: valueAt(old, ...path) };
  });
  // A field that is undefined is not the same as one that is absent.
  return JSON.parse(JSON.stringify(withValues(value, changes))) as JsonObject;
}

function at(root: JsonObject | undefined, pointer: string): Json | undefined {
  return valueAt(root, ...fieldOfPointer(root, pointer));
}
