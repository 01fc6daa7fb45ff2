import { resourceVersionOf, uidOf } from '../kube/objects.js';
import type { Change } from '../syntax/changes.js';
import { isObject, type Json, type JsonObject, valueAt } from '../syntax/json.js';
import { Refusal } from './reply.js';
import { addToMergePatch, jsonPatchFor, setField } from './stamped-body.js';
import { fluxUpgradesUnaided } from './unaided-upgrade.js';

export type WriteForm = 'object' | 'apply' | 'merge' | 'json';

/** What a dry run showed and the review decided. */
export interface Reviewed {
  readonly old: JsonObject | undefined;
  readonly result: JsonObject;
  readonly changes: readonly Change[];
  /** The result with the changes made and its numbers as written. */
  readonly stamped: () => Json;
}

const PATCH_FORMS: Partial<Record<string, WriteForm>> = {
  'application/apply-patch+yaml': 'apply',
  'application/merge-patch+json': 'merge',
  'application/json-patch+json': 'json',
};
const OBJECT_TYPES = ['', 'application/json', 'application/yaml'];

// etcd's first revision holds no object, so an apply that names it can create one and can update none.
const NO_OBJECTS_VERSION = '1';

export function formOf(method: string, contentType = ''): WriteForm {
  const type = contentType.replace(/;.*/s, '').trim().toLowerCase();
  if (method === 'PATCH' && PATCH_FORMS[type]) return PATCH_FORMS[type];
  if (method !== 'PATCH' && OBJECT_TYPES.includes(type)) return 'object';
  const accepted = method === 'PATCH' ? Object.keys(PATCH_FORMS) : OBJECT_TYPES.slice(1);
  throw new Refusal(415, `cannot review a body of type "${type}"; send one of ${accepted.join(', ')}`);
}

/** What the API server takes `null` for. */
export function emptyBodyOf(form: WriteForm): Json {
  return form === 'json' ? [] : {};
}

/**
 * Edits a body so that it stores the stamps, and fails with a conflict unless the stored object is still the reviewed
 * one. Returns the changes that it cannot carry.
 */
export function stampBody(body: Json, form: WriteForm, reviewed: Reviewed): Change[] {
  const { old, changes, stamped } = reviewed;
  const version = resourceVersionOf(old) ?? NO_OBJECTS_VERSION;
  const lock: Change = { field: ['metadata', 'resourceVersion'], value: version };

  if (form === 'json' && Array.isArray(body)) {
    if (changes.length > 0) body.push(...jsonPatchFor(changes, stamped()));
    body.push({ op: 'add', path: '/metadata/resourceVersion', value: version });
    return [];
  }
  if (!isObject(body)) throw new Refusal(400, 'cannot read the body of this write; send it as JSON');
  if (form === 'merge') {
    for (const change of changes) addToMergePatch(body, change, stamped(), old);
    setField(body, lock);
    return [];
  }
  if (form === 'object') {
    // A replace names its resourceVersion already, and a creation fails when there is an object.
    for (const change of changes) setField(body, change);
    return [];
  }

  setField(body, lock);
  // Without the uid, an apply would bring back an object that was deleted meanwhile.
  if (old) setField(body, { field: ['metadata', 'uid'], value: uidOf(old) });
  return changes.filter((change) => {
    if (isFluxRequest(change)) return valueAt(old, ...change.field) === change.value || !fluxUpgradesUnaided(reviewed);
    // An apply removes a field only when nobody else owns it, which the dry run cannot tell here.
    return !setField(body, change) || change.value === undefined;
  });
}

// A manager that applied these would own them, and its next apply would conflict with `flux reconcile`.
function isFluxRequest({ field: [root, map, key] }: Change): boolean {
  return root === 'metadata' && map === 'annotations' && String(key).startsWith('reconcile.fluxcd.io/');
}
