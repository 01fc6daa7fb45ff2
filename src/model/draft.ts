import { annotationField, annotationOf } from '../flux/metadata.js';
import {
  type FieldPath,
  formatPointer,
  isObject,
  type Json,
  type JsonObject,
  objectAt,
  put,
  valueAt,
} from '../syntax/json.js';
import { keysOf } from '../syntax/keys.js';
import type { Edit } from './decision.js';

export interface PatchOperation {
  readonly op: 'add' | 'replace' | 'remove';
  readonly path: string;
  readonly value?: Json;
}

/**
 * The object as the stamps leave it, and the JSON patch that gets it there. Only strings and flags are set, one
 * operation each, so nothing that the user wrote passes through JavaScript's numbers. The original is never changed.
 */
export class Draft {
  readonly patch: PatchOperation[] = [];
  // Containers that this draft has copied and may change in place.
  private readonly copies = new Set<Json>();

  private readonly touched: FieldPath[] = [];

  object: JsonObject;

  constructor(private readonly original: JsonObject) {
    this.object = original;
  }

  /** The net effect of successive drafts: one operation a field, and none for a field that ends as it began. */
  static combine(original: JsonObject, drafts: readonly Draft[]): Draft {
    const net = new Draft(original);
    const result = drafts.at(-1)?.object;
    for (const field of drafts.flatMap(({ touched }) => touched)) net.set(field, editableAt(result, ...field));
    return net;
  }

  /** Makes missing maps on the way. Does nothing where the object has another type there: the schema refuses it. */
  set(field: FieldPath, value: Edit['value']): void {
    const current = valueAt(this.object, ...field);
    if (current === value || !this.isReachable(field)) return;
    this.touched.push(field);

    this.object = this.writable(this.object) as JsonObject;
    let parent: Json = this.object;
    field.slice(0, -1).forEach((step, depth) => {
      const child = valueAt(parent, step) ?? undefined;
      if (child === undefined)
        this.patch.push({ op: 'add', path: formatPointer(field.slice(0, depth + 1)), value: {} });
      parent = put(parent, step, this.writable(child ?? {}));
    });

    const last = field.at(-1) ?? '';
    if (value === undefined) {
      delete parent[last];
      this.patch.push({ op: 'remove', path: formatPointer(field) });
    } else {
      put(parent, last, value);
      this.patch.push({ op: current === undefined ? 'add' : 'replace', path: formatPointer(field), value });
    }
  }

  /** Drops the map too if this is its only key. An empty one would make the API server take a re-apply for a change. */
  removeKey(field: FieldPath): void {
    if (valueAt(this.object, ...field) === undefined) return;
    const map = field.slice(0, -1);
    const isAlone = keysOf(objectAt(this.object, ...map)).length === 1;
    this.set(isAlone ? map : field, undefined);
  }

  apply(edits: readonly Edit[]): void {
    for (const { field, value } of edits) this.set(field, value);
  }

  /** What has been set, each field with the value that it has now. */
  edits(): Edit[] {
    return this.touched.map((field) => ({ field, value: editableAt(this.object, ...field) }));
  }

  annotation(key: string): string | undefined {
    return annotationOf(this.object, key);
  }

  annotate(key: string, value: string | undefined): void {
    this.set(annotationField(key), value);
  }

  /** A draft with this one's changes to the spec, in which each annotation that it set is as in `source` instead. */
  withAnnotationsOf(source: JsonObject | undefined): Draft {
    const other = new Draft(this.original);
    for (const field of this.touched)
      other.set(field, editableAt(field[0] === 'metadata' ? source : this.object, ...field));
    return other;
  }

  private isReachable(field: FieldPath): boolean {
    return field.every((step, depth) => {
      const container = valueAt(this.object, ...field.slice(0, depth));
      if (typeof step === 'number') return Array.isArray(container) && step < container.length;
      return container === undefined || container === null || isObject(container);
    });
  }

  private writable(container: Json): Json {
    if (this.copies.has(container)) return container;
    const copy = Array.isArray(container) ? [...container] : { ...(container as JsonObject) };
    this.copies.add(copy);
    return copy;
  }
}

/** The value in a field, if it is of a type that an edit can set. */
export function editableAt(object: unknown, ...field: FieldPath): Edit['value'] {
  const value = valueAt(object, ...field);
  return typeof value === 'string' || typeof value === 'boolean' ? value : undefined;
}
