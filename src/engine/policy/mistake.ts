import type { Exemption } from '../../model/policy.js';
import type { FieldPath } from '../../syntax/json.js';

/**
 * Records one thing that is wrong in a policy file. Reading goes on, so that the author sees them all at once.
 * `offset` is a place in the field's text.
 */
export type ReportMistake = (field: FieldPath, reason: string, offset?: number) => void;

/** Where a field is written, for a mistake that only a repository shows. */
export type PlaceOf = (field: FieldPath) => Exemption['place'];
