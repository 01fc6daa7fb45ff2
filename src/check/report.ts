import type { Unchecked } from '../model/build.js';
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
  /** With `--build`: the first entry that has this finding, and all that do. */
  readonly cluster?: string;
  readonly clusters?: readonly string[];
  /** With `--base`: whether the base lacks this fault. */
  readonly new?: boolean;
}

/** One that a comment or a trailer accepts, with its author's reason. */
export interface IgnoredFinding extends FileFinding {
  readonly reason: string;
}

/** Something that a change does to the check itself. For a trailer, `file` is `commit ID`. */
export interface Notice {
  readonly type: 'settings' | 'entry' | 'comment' | 'trailer';
  readonly file: string;
  readonly line: number;
  readonly rules?: readonly string[];
  readonly reason?: string;
  readonly message: string;
}

/** One field that the webhook would set. */
export interface ShownStamp extends Place {
  readonly field: string;
  readonly value: unknown;
}

export interface ClusterGap extends Unchecked {
  /** With `--base`: it is the entry's root and builds on neither side, so nothing of the cluster is checked. */
  readonly isEntry?: boolean;
}

export interface Summary {
  files: number;
  objects: number;
  denied: number;
  warnings: number;
  ignored: number;
  readonly skipped: Record<SkipReason, number>;
  /** With `--build`: how many were built, and how many rendered. */
  kustomizations?: number;
  releases?: number;
}

export interface Report {
  readonly findings: FileFinding[];
  readonly ignored: IgnoredFinding[];
  /** With `--base`. */
  readonly notices?: Notice[];
  /** Only when asked for. */
  readonly stamps?: ShownStamp[];
  /** The files that were passed over although they may be Flux's. */
  readonly skipped: { file: string; reason: Exclude<SkipReason, 'notFlux'> | 'excluded' }[];
  /** With `--build`. */
  readonly unchecked?: (ClusterGap & { readonly cluster: string })[];
  /** Without `--build`: whether there is something to build. */
  hasKustomizations?: boolean;
  /** Rules that threw, and so decided nothing. */
  readonly failures: { rule: string; file: string; error: string }[];
  readonly summary: Summary;
}

export function byPlace(one: Place, other: Place): number {
  if (one.file !== other.file) return one.file < other.file ? -1 : 1;
  return one.line - other.line || one.column - other.column;
}
