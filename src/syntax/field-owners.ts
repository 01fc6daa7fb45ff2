import { type FieldPath, isObject, type Json, type JsonObject, listAt, objectAt } from './json.js';

/**
 * The fields of the spec that no writer owns, going by `metadata.managedFields`: defaults, and what a webhook added.
 * Lists are not entered, as Flux's are owned whole. Empty for an object that records no owners.
 */
export function unownedSpecFields(object: JsonObject): FieldPath[] {
  const owners = listAt(object, 'metadata', 'managedFields').map((entry) => objectAt(entry, 'fieldsV1', 'f:spec'));
  return [...unownedBelow(['spec'], object.spec, owners.filter(isObject))];
}

function* unownedBelow(field: FieldPath, value: Json | undefined, owners: readonly JsonObject[]): Iterable<FieldPath> {
  const ownedByField = owners.some((owner) => Object.keys(owner).some((key) => key.startsWith('f:')));
  if (!isObject(value) || !ownedByField) return;
  for (const [key, child] of Object.entries(value)) {
    const childOwners = owners.map((owner) => objectAt(owner, `f:${key}`)).filter(isObject);
    if (childOwners.length === 0) yield [...field, key];
    else yield* unownedBelow([...field, key], child, childOwners);
  }
}
