import type { FieldPath, Json } from '../../syntax/json.js';

/** One way in which a value departs from its schema. */
export interface Violation {
  /**
   * - `not-string`: a number or boolean in a string's place; `type`: any other wrong type.
   * - `unknown`: a field that is refused; `dropped`: one that is left out without a word.
   * - `choice`: it breaks `anyOf`, `oneOf` or `not`.
   */
  readonly cause:
    'type' | 'not-string' | 'format' | 'enum' | 'limit' | 'required' | 'duplicate' | 'choice' | 'unknown' | 'dropped';
  readonly field: FieldPath;
  /** Quotes the schema, and never the value. */
  readonly message: string;
  /** The wrong value, or the name of the missing field. */
  readonly value?: Json;
  /** It is close to something that the schema has, so it is a slip and no novelty. */
  readonly isSlip?: boolean;
  /** For an unknown field, the one that it is close to. */
  readonly meant?: string;
}
