import { applying, checkRepository } from './repository.js';

// Short ways to write a repository whose entry is clusters/prod, for the tests of the rules on builds.

export const APPS_FILE = 'clusters/prod/apps.yaml';

export function object(apiVersion, kind, name, rest = {}, metadata = {}) {
  return { apiVersion, kind, metadata: { name, namespace: 'default', ...metadata }, ...rest };
}

/** Builds the folder of its own name. */
export function kustomization(name, spec = {}) {
  return applying(name, `./${name}`, spec);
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

/** One of Flux's own Deployments. */
export function controller(name, ...args) {
  const metadata = { name, namespace: 'flux-system', labels: { 'app.kubernetes.io/part-of': 'flux' } };
  return { ...deployment(name, { args }), metadata };
}

/** The Kustomization `apps` with these variables, and its objects. */
export function withVariables(substitute, ...objects) {
  return { [APPS_FILE]: kustomization('apps', { postBuild: { substitute } }), 'apps/all.yaml': objects };
}

/** The Kustomization `apps`, and its objects. */
export function apps(...objects) {
  return { [APPS_FILE]: kustomization('apps'), 'apps/all.yaml': objects };
}

/** A Kustomization that cannot be built offline. */
export const UNCHECKED = {
  'clusters/prod/tenant.yaml': [
    source('tenant', { namespace: 'flux-system' }),
    kustomization('tenant', { sourceRef: { kind: 'OCIRepository', name: 'tenant' } }),
  ],
};

/** The findings of all rules, so that a test sees a cascade, each as `SEVERITY RULE FILE: MESSAGE`. */
export async function findingsIn(files, flags = {}) {
  const { findings } = await checkRepository(files, flags);
  return findings.map(({ severity, rule, file, message }) => `${severity} ${rule} ${file}: ${message}`);
}
