import type { BuiltKustomization, BuiltObject } from './build.js';
import type { BuiltRelease } from './release.js';

// A cluster does not take all of a change. What it keeps of the base is an input of everything that is built from it.

/** What an upgrade takes over from the release that is deployed. */
export interface CarriedOver {
  readonly from: BuiltRelease;
  /** source-controller does not package the edited chart. */
  readonly chart: boolean;
  /** They stay at their snapshots, or Helm lays the new ones over the old and keeps the old chart's defaults. */
  readonly values: 'pinned' | 'preserved' | undefined;
}

/** What the cluster keeps of the base. */
export interface Standing {
  carriedOverBy(release: BuiltObject): CarriedOver | undefined;
  /** Its source is suspended, so it builds the files of the base. */
  hasOldFiles(kustomization: BuiltObject): boolean;
  /** With its objects as the cluster will hold them. The same one, where that is as they are written. */
  storedKustomization(kustomization: BuiltKustomization): BuiltKustomization;
  storedRelease(release: BuiltRelease): BuiltRelease;
}
