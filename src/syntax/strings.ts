import { type FieldPath, isObject, type Json } from './json.js';

export interface FoundString {
  readonly field: FieldPath;
  readonly text: string;
  /** It is the last step of `field`, and not the value there. */
  readonly isKey: boolean;
}

/** The keys and string values, at any depth, that hold `part`. */
export function* stringsHolding(part: string, value: Json | undefined, field: FieldPath = []): Iterable<FoundString> {
  if (typeof value === 'string') {
    if (value.includes(part)) yield { field, text: value, isKey: false };
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* stringsHolding(part, item, [...field, index]);
  } else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      if (key.includes(part)) yield { field: [...field, key], text: key, isKey: true };
      yield* stringsHolding(part, item, [...field, key]);
    }
  }
}
