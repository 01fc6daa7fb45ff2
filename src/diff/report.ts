import type { Action, Fate } from '../model/change.js';
import type { Json } from '../syntax/json.js';

// What `fluxgate diff` says, as plain data: places are files.

export interface PlannedRelease {
  readonly cluster: string;
  readonly namespace: string;
  readonly name: string;
  readonly action: Action;
  readonly reasons: readonly string[];
}

export interface ChangedField {
  readonly field: string;
  readonly before: Json | undefined;
  readonly after: Json | undefined;
}

export interface ChangedObject {
  readonly cluster: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly change: 'added' | 'changed' | 'removed';
  readonly fate: Fate;
  /** As `shop/basket`, for an object that a chart renders. */
  readonly release: string | undefined;
  /** The data that is deleted with it, as `its volume, unless that is retained`. */
  readonly loses?: string;
  readonly fields: readonly ChangedField[];
}

export interface ChangedImage {
  readonly cluster: string;
  /** Absent for a repository that is new, or gone. */
  readonly before: string | undefined;
  readonly after: string | undefined;
  /** As `Deployment shop/basket`. */
  readonly objects: readonly string[];
}

export interface DiffReport {
  readonly releases: readonly PlannedRelease[];
  readonly objects: readonly ChangedObject[];
  readonly images: readonly ChangedImage[];
  /** How many changed labels only repeat a chart's version, and are left out of `objects`. */
  readonly folded: number;
  /** What is not built on a side, and so has no objects here. */
  readonly unbuilt: readonly string[];
}

/** One line of `check`'s report. */
export interface Remark {
  readonly level: 'deny' | 'warn' | 'unchecked' | 'note';
  readonly text: string;
}
