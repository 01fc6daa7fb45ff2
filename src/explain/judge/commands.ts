import { PAUSE_IMAGES, REFRESH_VALUES } from '../../flux/annotations.js';
import type { ObjectName } from './chain.js';

// The commands that `explain` suggests.

const FLUX_NOUNS: Partial<Record<string, string>> = {
  HelmRelease: 'helmrelease',
  Kustomization: 'kustomization',
  HelmChart: 'source chart',
  GitRepository: 'source git',
  HelmRepository: 'source helm',
  OCIRepository: 'source oci',
  Bucket: 'source bucket',
};

export function flux(verb: 'reconcile' | 'resume', { kind, namespace, name }: ObjectName, flag = ''): string {
  return `flux ${verb} ${FLUX_NOUNS[kind] ?? kind.toLowerCase()} -n ${namespace} ${name} ${flag}`.trimEnd();
}

export function showEvents({ kind, namespace, name }: ObjectName): string {
  return `flux events -n ${namespace} --for ${kind}/${name}`;
}

export function refreshValues(release: ObjectName): string {
  return annotate(release, `--overwrite ${REFRESH_VALUES}="$(date +%s)"`);
}

export function unpauseImages(object: ObjectName): string {
  return annotate(object, `${PAUSE_IMAGES}-`);
}

function annotate({ kind, namespace, name }: ObjectName, what: string): string {
  return `kubectl annotate ${kind.toLowerCase()} -n ${namespace} ${name} ${what}`;
}
