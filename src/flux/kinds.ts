import { asObject } from './views/common.js';

const VALIDATED_ONLY = [
  'OCIRepository',
  'HelmRepository',
  'Bucket',
  'ImageRepository',
  'ImagePolicy',
  'ImageUpdateAutomation',
] as const;

/** The kinds that fluxgate reviews. Flux 1's HelmRelease shares only its name with Flux 2's. */
export type Kind =
  | 'HelmRelease'
  | 'Flux1HelmRelease'
  | 'HelmChart'
  | 'GitRepository'
  | 'Kustomization'
  | (typeof VALIDATED_ONLY)[number];

/** fluxgate never writes into an object of such a kind. */
export function isValidatedOnly(kind: string): boolean {
  return (VALIDATED_ONLY as readonly string[]).includes(kind);
}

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
  OCIRepository: { group: 'source.toolkit.fluxcd.io', kind: 'OCIRepository', plural: 'ocirepositories' },
  HelmRepository: { group: 'source.toolkit.fluxcd.io', kind: 'HelmRepository', plural: 'helmrepositories' },
  Bucket: { group: 'source.toolkit.fluxcd.io', kind: 'Bucket', plural: 'buckets' },
  ImageRepository: { group: 'image.toolkit.fluxcd.io', kind: 'ImageRepository', plural: 'imagerepositories' },
  ImagePolicy: { group: 'image.toolkit.fluxcd.io', kind: 'ImagePolicy', plural: 'imagepolicies' },
  ImageUpdateAutomation: {
    group: 'image.toolkit.fluxcd.io',
    kind: 'ImageUpdateAutomation',
    plural: 'imageupdateautomations',
  },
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
