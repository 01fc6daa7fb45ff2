import { type FieldPath, isObject, type Json, type JsonObject, valueAt } from '../syntax/json.js';

// Mutation runs before the API server checks the schema, so any field may hold any type. A view reads an object
// through a declared shape: a misspelt field does not compile, and a value of the wrong type reads as absent.

const PLACE = Symbol('place');

/** A value, and the way to it from its object's root. */
interface Place {
  readonly value: Json | undefined;
  readonly parent?: Place;
  readonly step?: string | number;
}

export interface Reader<Value> {
  read(place: Place): Value;
  /** The part of a value that `read` looks at. */
  keep(value: Json | undefined): Json | undefined;
}

type Fields = Record<string, Reader<unknown>>;

export interface View {
  readonly [PLACE]: Place;
}

export type ViewOf<Of> = Of extends Reader<infer Value> ? Value : never;

export interface Shape<Value> extends Reader<Value> {
  /** Reads a whole object, or anything else as an empty one. */
  readonly view: (object: unknown) => Value;
}

function scalar<Value extends Json>(type: 'string' | 'number' | 'boolean'): Reader<Value | undefined> {
  return {
    read: ({ value }) => (typeof value === type ? (value as Value) : undefined),
    keep: (value) => value,
  };
}

export const text = scalar<string>('string');
export const number = scalar<number>('number');
export const flag = scalar<boolean>('boolean');

/** For a field whose content is the user's, such as `values`. */
export const anything: Reader<Json | undefined> = { read: ({ value }) => value, keep: (value) => value };

/** For a map whose keys are the user's. */
export const map: Reader<JsonObject | undefined> = {
  read: ({ value }) => (isObject(value) ? value : undefined),
  keep: (value) => value,
};

/** Empty where there is no list. */
export function listOf<Item>(item: Reader<Item>): Reader<readonly Item[]> {
  return {
    read(parent) {
      if (!Array.isArray(parent.value)) return [];
      return parent.value.map((value, step) => item.read({ value, parent, step }));
    },
    keep: (value) => (Array.isArray(value) ? value.map((entry) => item.keep(entry) ?? null) : value),
  };
}

/** A map with known keys. It reads as empty where it is absent, so that a path needs no `?.`; see `isSet`. */
export function shape<Known extends Fields>(
  fields: Known,
): Shape<View & { readonly [Key in keyof Known]: ViewOf<Known[Key]> }> {
  // Fields are read when asked for, since a review looks at few of them.
  class Shaped implements View {
    declare readonly [PLACE]: Place;
    constructor(place: Place) {
      this[PLACE] = place;
    }
  }
  for (const [step, reader] of Object.entries(fields)) {
    Object.defineProperty(Shaped.prototype, step, {
      get(this: Shaped) {
        const parent = this[PLACE];
        const value = isObject(parent.value) ? parent.value[step] : undefined;
        return reader.read({ value, parent, step });
      },
    });
  }

  type Value = View & { readonly [Key in keyof Known]: ViewOf<Known[Key]> };
  return {
    read: (place) => new Shaped(place) as Value,
    view: (object) => new Shaped({ value: object as Json }) as Value,
    keep(value) {
      if (!isObject(value)) return value;
      const kept: JsonObject = {};
      for (const step in value) if (Object.hasOwn(fields, step)) kept[step] = fields[step]?.keep(value[step]);
      return kept;
    },
  };
}

/** Whether the object has a map there at all. */
export function isSet(view: View): boolean {
  return isObject(view[PLACE].value);
}

/** What the object holds in a field, whatever its type. */
export function contentOf<Of extends View>(view: Of, key: keyof Of & string): Json | undefined {
  return valueAt(view[PLACE].value, key);
}

/** The path of a view, or of one of its fields, for a finding or an edit. */
export function fieldOf<Of extends View>(view: Of, key?: keyof Of & string): FieldPath {
  const path: (string | number)[] = key === undefined ? [] : [key];
  for (let place: Place | undefined = view[PLACE]; place?.step !== undefined; place = place.parent) {
    path.unshift(place.step);
  }
  return path;
}
