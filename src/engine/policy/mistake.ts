import type { FieldPath } from '../../syntax/json.js';

/**
 * Records one thing that is wrong in a policy file. Reading goes on, so that the author sees them all at once.
 * `offset` is a place in the field's text.
 */
export type ReportMistake = (field: FieldPath, reason: string, offset?: number) => void;
