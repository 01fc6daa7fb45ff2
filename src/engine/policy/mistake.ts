import type { FieldPath } from '../../syntax/json.js';

/** Records one thing that is wrong in a policy file. Reading goes on, so that the author sees them all at once. */
export type ReportMistake = (field: FieldPath, reason: string) => void;
