import { type FieldPath, type JsonObject, stepsOfPointer, valueAt } from '../syntax/json.js';
import { isSelected } from './target-selector.js';
import { listOf, map, shape, text } from './view.js';

const asIgnoring = shape({ spec: shape({ ignore: listOf(shape({ paths: listOf(text), target: map })) }) }).view;

/** The JSON pointers that a Kustomization's `spec.ignore` has for one of its objects. */
export function ignoredPointersOf(object: JsonObject, kustomization: JsonObject): string[] {
  const rules = asIgnoring(kustomization).spec.ignore.filter(({ target }) => isSelected(object, target));
  return rules.flatMap(({ paths }) => paths).filter((pointer) => pointer !== undefined);
}

/** Only the object tells whether a step is a key or a position. */
export function fieldOfPointer(root: JsonObject | undefined, pointer: string): FieldPath {
  const path: (string | number)[] = [];
  for (const step of stepsOfPointer(pointer)) path.push(Array.isArray(valueAt(root, ...path)) ? Number(step) : step);
  return path;
}
