import { stringify } from 'yaml';
import { checkRepository } from './repository.js';

// Short ways to write a repository whose entry is clusters/prod, for the tests of the rules on builds.

export const ENTRY = 'clusters/prod/apps.yaml';

export function object(apiVersion, kind, name, rest = {}, metadata = {}) {
  return { apiVersion, kind, metadata: { name, namespace: 'default', ...metadata }, ...rest };
}

/** Builds the folder of its own name. */
export function kustomization(name, spec = {}) {
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  const whole = { interval: '10m', path: `./${name}`, prune: true, sourceRef, ...spec };
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, { spec: whole }, { namespace: 'flux-system' });
}

export function configMap(name, data = { currency: 'CHF' }, metadata = {}) {
  return object('v1', 'ConfigMap', name, { data }, metadata);
}

export function source(name, metadata = {}) {
  const spec = { interval: '10m', url: `oci://registry.invalid/${name}`, ref: { tag: '1.0.0' } };
  return object('source.toolkit.fluxcd.io/v1', 'OCIRepository', name, { spec }, metadata);
}

export function release(name, spec = {}, metadata = {}) {
  const whole = { interval: '10m', chartRef: { kind: 'OCIRepository', name }, ...spec };
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, { spec: whole }, metadata);
}

export function deployment(name, container = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image: 'basket:1', ...container }] } };
  return object('apps/v1', 'Deployment', name, { spec: { selector: { matchLabels: labels }, template } });
}

/** The Kustomization `apps` with these variables, and its objects. */
export function withVariables(substitute, ...objects) {
  return { [ENTRY]: kustomization('apps', { postBuild: { substitute } }), 'apps/all.yaml': objects };
}

/** The Kustomization `apps`, and its objects. */
export function apps(...objects) {
  return { [ENTRY]: kustomization('apps'), 'apps/all.yaml': objects };
}

/** A Kustomization that cannot be built offline. */
export const UNCHECKED = {
  'clusters/prod/tenant.yaml': [
    source('tenant', { namespace: 'flux-system' }),
    kustomization('tenant', { sourceRef: { kind: 'OCIRepository', name: 'tenant' } }),
  ],
};

/** Every finding, as `SEVERITY RULE FILE: MESSAGE`. A file is text, an object, or a list of objects. */
export async function findingsIn(files, ...flags) {
  const texts = Object.entries(files).map(([path, content]) => {
    if (typeof content === 'string') return [path, content];
    const documents = [content].flat().map((one) => stringify(one, { version: '1.1', aliasDuplicateObjects: false }));
    return [path, documents.join('---\n')];
  });
  const { findings } = await checkRepository(Object.fromEntries(texts), flags);
  return findings.map(({ severity, rule, file, message }) => `${severity} ${rule} ${file}: ${message}`);
}
