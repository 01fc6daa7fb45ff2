import { type FieldPath, formatField } from '../syntax/json.js';

export type Severity = 'deny' | 'warn';
export type Level = Severity | 'off';

/** What a rule reports. */
export interface Fault {
  readonly field: FieldPath;
  /** One line: what is wrong and what to write instead. No position, and no text from `values` or a Secret. */
  readonly message: string;
  /** One-based position inside the field's string, for a field that holds a document such as a patch. */
  readonly line?: number;
  readonly column?: number;
  /** The offending text, where the message alone does not tell this fault from a new one of its kind. Never shown. */
  readonly evidence?: string;
  /** It is in what the write changes, or in who sends it. So it cannot be judged again on a later write. */
  readonly isOfWrite?: boolean;
  /** The fault may be harmless, so it stays a warning whatever the rule's level. */
  readonly doubtful?: boolean;
}

export type Finding<Of extends Fault = Fault> = Of & {
  readonly rule: string;
  readonly severity: Severity;
};

/** A rule or stamp that threw. It decides nothing; the caller logs and counts it. */
export interface Failure {
  /** In a build: the one object that the rule was given. */
  readonly on?: unknown;
  readonly id: string;
  readonly error: unknown;
}

export interface Verdict<Of extends Fault = Fault> {
  readonly findings: Finding<Of>[];
  readonly failures: Failure[];
}

export function describeFinding({ field, line, message, rule }: Finding): string {
  return `${formatField(field)}${line === undefined ? '' : `, line ${line}`}: ${message} (${rule})`;
}

export function isDenial(finding: Pick<Finding, 'severity'>): boolean {
  return finding.severity === 'deny';
}
