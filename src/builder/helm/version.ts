import { assumedFlux, fluxDoes } from '../../flux/versions/flux.js';
import { compareVersions, parseVersion } from '../../syntax/semver.js';

/** The first that takes all the flags and settings that Helm is given. */
export const OLDEST_HELM = '3.14';
// It changed its library for JSON Schema.
const FIRST_WITH_NEW_DRAFTS = '3.18.5';

/** What tells one Helm from another, as far as a render goes. */
export interface HelmVersion {
  readonly major: 3 | 4;
  /** Its validator knows JSON Schema's drafts of 2019 and 2020. */
  readonly hasNewDrafts: boolean;
}

/** The Helm on PATH, and the one inside the cluster's Flux. */
export interface Helms {
  readonly own: HelmVersion;
  readonly flux: HelmVersion;
}

/** From what `helm version --short` prints. Undefined for one that is too old. */
export function readHelmVersion(printed: string): HelmVersion | undefined {
  const own = parseVersion(/^v?([\d.]*)/.exec(printed)?.[1] ?? '');
  const isOlderThan = (text: string): boolean => {
    const other = parseVersion(text);
    return !own || !other || compareVersions(own, other) < 0;
  };
  if (isOlderThan(OLDEST_HELM)) return undefined;
  return { major: isOlderThan('4.0.0') ? 3 : 4, hasNewDrafts: !isOlderThan(FIRST_WITH_NEW_DRAFTS) };
}

export function helmInFlux(fluxVersion: string | undefined): HelmVersion {
  const flux = assumedFlux(fluxVersion);
  return {
    major: fluxDoes('usesHelm4', flux) === 'yes' ? 4 : 3,
    hasNewDrafts: fluxDoes('knowsNewSchemaDrafts', flux) === 'yes',
  };
}

export function differInMajor({ own, flux }: Helms): boolean {
  return own.major !== flux.major;
}
