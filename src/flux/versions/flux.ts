import { isAtLeast, minorVersionsBetween, nextMinorVersion } from '../../syntax/minor-version.js';
import { type Answer, answerFor, type Lifetime } from './answer.js';
import { SUPPORTED_KUBERNETES } from './kubernetes.js';

/** The last release that this folder's tables cover. A later one may serve more. */
export const NEWEST_FLUX = '2.9';

const SUPPORTED_FLUX = minorVersionsBetween('2.0', NEWEST_FLUX);

/** The release from which Flux behaves so. */
export const FLUX_SINCE = {
  ignoresSkipCrds: '2.2',
  hasSourceWatcher: '2.7',
  /** Before, its Helm takes a `values.schema.json` that is invalid, and passes over the newer keywords. */
  knowsNewSchemaDrafts: '2.7',
  usesHelm4: '2.8',
  /** From 2.8.8. Before, it applies whatever is in a chart's `crds/`. */
  takesOnlyDefinitionsFromCrds: '2.8',
  /** By default, for a release that it installs. */
  appliesReleasesServerSide: '2.8',
  /** Unless the HelmRelease says otherwise. */
  postRendersHooks: '2.9',
  /** Unless a feature gate says otherwise. Before, the variable becomes empty. */
  failsOnUndefinedVariable: '2.9',
  /** From kustomize-controller 1.9.4. Before, an entry of `spec.images` replaces the kustomization.yaml's. */
  mergesImages: '2.9',
} as const;

// The oldest and the newest Kubernetes of each release, by its announcement or the installation page of its day.
const KUBERNETES_OF_FLUX: Readonly<Partial<Record<string, readonly [string, string]>>> = {
  '2.0': ['1.24', '1.27'],
  '2.1': ['1.25', '1.28'],
  '2.2': ['1.26', '1.29'],
  '2.3': ['1.28', '1.30'],
  '2.4': ['1.29', '1.31'],
  '2.5': ['1.30', '1.32'],
  '2.6': ['1.31', '1.33'],
  '2.7': ['1.32', '1.34'],
  '2.8': ['1.33', '1.35'],
  '2.9': ['1.34', '1.36'],
};

export function fluxHas(lifetime: Lifetime, fluxVersion: string | undefined): Answer {
  return answerFor(lifetime, fluxVersion, SUPPORTED_FLUX);
}

export function fluxDoes(behaviour: keyof typeof FLUX_SINCE, fluxVersion: string | undefined): Answer {
  return fluxHas({ since: FLUX_SINCE[behaviour] }, fluxVersion);
}

export function isFluxNewerThan(release: string, fluxVersion: string | undefined): Answer {
  return fluxHas({ since: nextMinorVersion(release) }, fluxVersion);
}

/** The Flux to act as where one result is needed. It settles no verdict: ask `fluxDoes` for that. */
export function assumedFlux(fluxVersion: string | undefined): string {
  return fluxVersion ?? NEWEST_FLUX;
}

/**
 * The minor versions of Kubernetes that this Flux supports, oldest first. An unknown Flux may run on any that fluxgate
 * supports, and one that is newer than the table counts as the table's last.
 */
export function kubernetesVersionsFor(fluxVersion: string | undefined): readonly string[] {
  if (fluxVersion === undefined) return SUPPORTED_KUBERNETES;
  const range = KUBERNETES_OF_FLUX[isAtLeast(fluxVersion, NEWEST_FLUX) ? NEWEST_FLUX : fluxVersion];
  return range ? minorVersionsBetween(...range) : SUPPORTED_KUBERNETES;
}
