import type { SkipReason } from '../model/file.js';
import type { Severity } from '../model/finding.js';
import type { TextPosition } from '../syntax/text-position.js';

/** `kind`, `namespace` and `name` are empty where the file does not give them. */
export interface Place extends TextPosition {
  readonly file: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export interface FileFinding extends Place {
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly field: string;
  readonly excerpt?: string;
}

/** One field that the webhook would set. */
export interface ShownStamp extends Place {
  readonly field: string;
  readonly value: unknown;
}

export interface Summary {
  files: number;
  objects: number;
  denied: number;
  warnings: number;
  readonly skipped: Record<SkipReason, number>;
}

export interface Report {
  readonly findings: FileFinding[];
  /** Only when asked for. */
  readonly stamps?: ShownStamp[];
  /** Rules that threw, and so decided nothing. */
  readonly failures: { rule: string; file: string; error: string }[];
  readonly summary: Summary;
}
