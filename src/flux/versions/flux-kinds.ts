import type { Lifetime } from './answer.js';
import { fluxHas } from './flux.js';

export interface FluxKind {
  readonly group: string;
  readonly kind: string;
  /** Oldest first. */
  readonly versions: Readonly<Record<string, Lifetime>>;
}

const SOURCE_BETAS = { v1beta1: { removedIn: '2.7' }, v1beta2: { removedIn: '2.8' } };
const LATER_BETAS = { v1beta1: { removedIn: '2.7' }, v1beta2: { removedIn: '2.9' } };

function kinds(group: string, names: string, versions: FluxKind['versions']): FluxKind[] {
  return names.split(' ').map((kind) => ({ group: `${group}.fluxcd.io`, kind, versions }));
}

/** All are namespaced. */
export const FLUX_KINDS: readonly FluxKind[] = [
  ...kinds('source.toolkit', 'GitRepository', { ...SOURCE_BETAS, v1: {} }),
  ...kinds('source.toolkit', 'HelmRepository HelmChart', { ...SOURCE_BETAS, v1: { since: '2.3' } }),
  ...kinds('source.toolkit', 'Bucket', { ...SOURCE_BETAS, v1: { since: '2.4' } }),
  ...kinds('source.toolkit', 'OCIRepository', { v1beta2: { removedIn: '2.8' }, v1: { since: '2.6' } }),
  ...kinds('source.toolkit', 'ExternalArtifact', { v1: { since: '2.7' } }),
  ...kinds('source.extensions', 'ArtifactGenerator', { v1beta1: { since: '2.7' } }),
  ...kinds('kustomize.toolkit', 'Kustomization', { ...SOURCE_BETAS, v1: {} }),
  ...kinds('helm.toolkit', 'HelmRelease', {
    v2beta1: { removedIn: '2.7' },
    v2beta2: { since: '2.2', removedIn: '2.8' },
    v2: { since: '2.3' },
  }),
  ...kinds('notification.toolkit', 'Alert Provider', { ...LATER_BETAS, v1beta3: { since: '2.2' } }),
  ...kinds('notification.toolkit', 'Receiver', { ...LATER_BETAS, v1: {} }),
  ...kinds('image.toolkit', 'ImageRepository ImagePolicy ImageUpdateAutomation', {
    ...LATER_BETAS,
    v1: { since: '2.7' },
  }),
];

export function findFluxKind(group: string, kind: string): FluxKind | undefined {
  return FLUX_KINDS.find((known) => known.group === group && known.kind === kind);
}

/** The API versions in which that release serves a kind, oldest first. */
export function servedVersionsOf({ versions }: FluxKind, fluxVersion: string): string[] {
  const served = Object.entries(versions).filter(([, lifetime]) => fluxHas(lifetime, fluxVersion) === 'yes');
  return served.map(([version]) => version);
}
