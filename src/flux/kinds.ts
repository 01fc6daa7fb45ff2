import { asObject } from './views/common.js';

/** The kinds that fluxgate reviews. Flux 1's HelmRelease shares only its name with Flux 2's. */
export type Kind = 'HelmRelease' | 'Flux1HelmRelease' | 'HelmChart' | 'GitRepository' | 'Kustomization';

export interface Resource {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
}

export const REVIEWED: Readonly<Record<Kind, Resource>> = {
  HelmRelease: { group: 'helm.toolkit.fluxcd.io', kind: 'HelmRelease', plural: 'helmreleases' },
  Flux1HelmRelease: { group: 'helm.fluxcd.io', kind: 'HelmRelease', plural: 'helmreleases' },
  HelmChart: { group: 'source.toolkit.fluxcd.io', kind: 'HelmChart', plural: 'helmcharts' },
  GitRepository: { group: 'source.toolkit.fluxcd.io', kind: 'GitRepository', plural: 'gitrepositories' },
  Kustomization: { group: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization', plural: 'kustomizations' },
};

export const KINDS = Object.keys(REVIEWED) as readonly Kind[];

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

export function kindNamed(group: string | undefined, kind: string | undefined): Kind | undefined {
  return KINDS.find((known) => REVIEWED[known].kind === kind && REVIEWED[known].group === group);
}

/** Undefined for an object that fluxgate does not review. */
export function kindOf(object: unknown): Kind | undefined {
  const { apiVersion = '', kind } = asObject(object);
  return kindNamed(splitApiVersion(apiVersion).group, kind);
}

export function isBetaVersion(object: unknown): boolean {
  return splitApiVersion(asObject(object).apiVersion ?? '').version.includes('beta');
}
