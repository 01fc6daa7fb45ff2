import { KINDS } from '../../flux/kinds.js';
import { asObject } from '../../flux/views/common.js';
import type { ObjectRule } from '../../model/rule.js';
import { type FieldPath, isObject, type Json, stringAt } from '../../syntax/json.js';
import { nearest } from '../../syntax/nearest.js';
import { type Fields, REMOVED_FIELDS, SPEC_FIELDS } from './known-fields.js';

const BESIDE_SPEC: Fields = { apiVersion: true, kind: true, metadata: true, status: true };

export const fieldUnknown: ObjectRule = {
  id: 'field-unknown',
  summary: 'A field that the API server drops or rejects: removed, misplaced or mistyped',
  severity: 'warn',
  kinds: KINDS.filter((kind) => SPEC_FIELDS[kind]),
  needs: 'manifest',
  *check({ kind, object }) {
    const root: Fields = { ...BESIDE_SPEC, spec: SPEC_FIELDS[kind] ?? true };
    const version = asObject(object).apiVersion?.split('/')[1] ?? '';
    for (const { field, siblings } of unknownIn(object, root, [])) {
      const names = field.filter((step) => typeof step === 'string');
      const successor = stringAt(REMOVED_FIELDS, kind, names.slice(1).join('.'));
      if (successor === undefined)
        yield { field, message: `not a field of ${kind}; ${adviceFor(names, siblings, root)}` };
      else if (!/alpha|beta/.test(version))
        yield { field, message: `${version} no longer has this field; ${successor}` };
    }
  },
};

function unknownIn(
  value: Json | undefined,
  known: Fields,
  parent: FieldPath,
): { field: FieldPath; siblings: Fields }[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => unknownIn(item, known, [...parent, index]));
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, child]) => {
    const fields = Object.hasOwn(known, key) ? known[key] : undefined;
    // kustomize's directives and variables start with $, and null is how a patch deletes a field.
    if (fields === true || key.startsWith('$') || child === null) return [];
    return fields ? unknownIn(child, fields, [...parent, key]) : [{ field: [...parent, key], siblings: known }];
  });
}

function adviceFor(names: readonly string[], siblings: Fields, root: Fields): string {
  const key = names.at(-1) ?? '';
  const meant = nearest(key, Object.keys(siblings));
  if (meant) return `write "${meant}"`;

  // Wrong indentation moves a key up or down a level or two.
  const parent = names.slice(0, -1);
  const distanceTo = (home: readonly string[]): number => {
    const shared = home.findIndex((step, position) => step !== parent[position]);
    return home.length + parent.length - 2 * (shared < 0 ? home.length : shared);
  };
  const [home] = [...homesOf(key, root, [])]
    .filter((candidate) => candidate.length > 0 && distanceTo(candidate) <= 2)
    .sort((one, other) => distanceTo(one) - distanceTo(other));
  return home ? `move it to ${home.join('.')}, or remove it` : 'remove it, unless a Flux newer than 2.9 has it';
}

function* homesOf(key: string, known: Fields, path: readonly string[]): Iterable<readonly string[]> {
  if (Object.hasOwn(known, key)) yield path;
  for (const [name, nested] of Object.entries(known)) if (nested !== true) yield* homesOf(key, nested, [...path, name]);
}
