import type { JsonObject } from '../syntax/json.js';
import type { FeatureGates } from './feature-gates.js';
import { fluxDoes } from './versions/flux.js';
import { asRelease } from './views/helm-release.js';

/**
 * How an upgrade applies a release's objects. `as-installed` is the default: the release keeps the method of its
 * install, which was server-side unless that was before Flux 2.8.
 */
export type UpgradeMethod = 'server-side' | 'client-side' | 'as-installed';

/** The Flux of one cluster. */
export interface RunningFlux {
  readonly fluxVersion: string | undefined;
  readonly gates: FeatureGates;
}

export function installsClientSide(release: JsonObject, { gates }: RunningFlux): boolean {
  return !(asRelease(release).spec.install.serverSideApply ?? !gates.UseHelm3Defaults);
}

export function upgradeMethodOf(release: JsonObject, flux: RunningFlux): UpgradeMethod {
  const { upgrade } = asRelease(release).spec;
  if (fluxDoes('appliesReleasesServerSide', flux.fluxVersion) === 'no') return 'client-side';
  if (upgrade.serverSideApply === 'enabled') return 'server-side';
  if (upgrade.serverSideApply === 'disabled' || installsClientSide(release, flux)) return 'client-side';
  return 'as-installed';
}

export type CrdUpdate = 'always' | 'never' | 'as-installed';

/**
 * Whether Helm updates a CRD of a chart's `crds/` that exists. The default policy, `Create`, is meant to skip it, but
 * a server-side apply updates it.
 */
export function crdUpdateOf(policy: string | undefined, method: UpgradeMethod): CrdUpdate {
  if (policy === 'CreateReplace') return 'always';
  if (policy === 'Skip' || method === 'client-side') return 'never';
  return method === 'server-side' ? 'always' : 'as-installed';
}
