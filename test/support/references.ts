import { deployment, object } from './small-fleet.js';

// Short ways to write objects that name each other.

/** The Deployment `web`, with these additions to its pod and its container. */
export function pod(spec = {}, container = {}, metadata = {}) {
  const workload = deployment('web', container);
  Object.assign(workload.spec.template.spec, spec);
  Object.assign(workload.metadata, metadata);
  return workload;
}

export const mounting = (volume, mount = {}) =>
  pod(
    { volumes: [{ name: 'files', ...volume }] },
    { volumeMounts: [{ name: 'files', mountPath: '/etc/web', ...mount }] },
  );

export const reading = (secretKeyRef, metadata) =>
  pod({}, { env: [{ name: 'TOKEN', valueFrom: { secretKeyRef } }] }, metadata);

export const secret = (name, stringData = { token: 'x' }, metadata = {}) =>
  object('v1', 'Secret', name, { stringData }, metadata);

export const service = (name, spec = {}, metadata = {}) =>
  object('v1', 'Service', name, { spec: { ports: [{ name: 'http', port: 80 }], ...spec } }, metadata);

export const custom = (group, kind, name, spec, metadata) => object(`${group}/v1`, kind, name, { spec }, metadata);

export const externalSecret = (name, spec, metadata) =>
  custom('external-secrets.io', 'ExternalSecret', name, spec, metadata);

export const route = (spec, metadata) => custom('gateway.networking.k8s.io', 'HTTPRoute', 'web', spec, metadata);

export const gateway = (listener = {}, metadata = {}) => {
  const listeners = [{ name: 'https', port: 443, protocol: 'HTTPS', ...listener }];
  return custom('gateway.networking.k8s.io', 'Gateway', 'edge', { listeners }, metadata);
};

export const grant = (from = {}, to = {}, metadata = {}) => {
  const ofRoutes = { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', namespace: 'default', ...from };
  const spec = { from: [ofRoutes], to: [{ group: '', kind: 'Service', ...to }] };
  return custom('gateway.networking.k8s.io', 'ReferenceGrant', 'routes', spec, metadata);
};

export const claim = (name, metadata) => {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return object('v1', 'PersistentVolumeClaim', name, { spec }, metadata);
};

export const ingress = (backend, metadata, spec) =>
  custom('networking.k8s.io', 'Ingress', 'web', { defaultBackend: { service: backend }, ...spec }, metadata);

export const autoscaler = (name, spec, metadata) => {
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name };
  const whole = { scaleTargetRef, maxReplicas: 5, ...spec };
  return object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', { spec: whole }, metadata);
};

export const budget = (matchLabels, metadata) =>
  custom('policy', 'PodDisruptionBudget', 'web', { maxUnavailable: 1, selector: { matchLabels } }, metadata);

export const namespace = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
