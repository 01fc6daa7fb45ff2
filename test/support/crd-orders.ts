import { chart, fromChart, releaseOf } from './charts.js';
import { applying } from './repository.js';
import { object } from './small-fleet.js';

// Orders of a CRD and its object. test/flux has the real controllers show which ones never end.

/** Each has files, of which `clusters/prod` is applied first. `id` is its namespace, and starts its API group. */
function ordersFor(id) {
  const namespace = id;
  const group = `${id}.example.com`;
  const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  const definition = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `queues.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind: 'Queue', plural: 'queues' }, versions },
  };
  const queue = object(`${group}/v1`, 'Queue', 'orders', {}, { namespace });
  const after = (...names) => ({ dependsOn: names.map((name) => ({ name })) });
  const part = (name, spec) => ({
    ...applying(name, `./${name}`, { retryInterval: '1s', sourceRef, ...spec }),
    metadata: { name, namespace },
  });
  const release = (name, spec) =>
    releaseOf({ ...fromChart({ chart: `./charts/${name}` }), ...spec }, name, { namespace });
  const chartOf = (name, templates, files) => chart({ values: {}, templates, files }, `charts/${name}`);
  const entry = (...objects) => ({ 'clusters/prod/all.yaml': objects });
  const plain = { 'apps/queue.yaml': queue, 'crds/crd.yaml': definition };
  const inChart = {
    'apps/release.yaml': release('user'),
    ...chartOf('user', { 'queue.yaml': queue }),
    'crds/crd.yaml': definition,
  };
  const asking = `{{ if .Capabilities.APIVersions.Has "${group}/v1" }}\n${JSON.stringify(queue)}\n{{ end }}`;
  const waiting = entry(part('apps', { wait: true }), part('crds', after('apps')));
  const healthChecks = [{ apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', name: 'user', namespace }];

  return {
    'never: dependsOn the wrong way round': { ...plain, ...entry(part('apps'), part('crds', after('apps'))) },
    "never: the same, for a chart's CRD": {
      ...entry(part('apps'), part('crds', after('apps'))),
      'apps/queue.yaml': queue,
      'crds/release.yaml': release('broker'),
      ...chartOf('broker', {}, { 'crds/crd.yaml': definition }),
    },
    "never: a parent uses its child's CRD": { ...plain, ...entry(part('apps')), 'apps/child.yaml': part('crds') },
    'never: the CRD waits for a release through wait': { ...inChart, ...waiting },
    'never: or through a health check': {
      ...inChart,
      ...entry(part('apps', { healthChecks }), part('crds', after('apps'))),
    },
    'never: both are templates of one chart': {
      ...entry(release('user')),
      ...chartOf('user', { 'queue.yaml': queue, 'crd.yaml': definition }),
    },
    'heals: no dependsOn': { ...plain, ...entry(part('apps'), part('crds')) },
    'heals: one Kustomization has both': { ...entry(part('apps')), 'apps/all.yaml': [queue, definition] },
    'heals: nothing waits for the release': { ...inChart, ...entry(part('apps'), part('crds', after('apps'))) },
    'heals: the chart asks for the API': { ...inChart, ...waiting, ...chartOf('user', { 'queue.yaml': asking }) },
    "heals: the CRD is in the chart's crds/": {
      ...entry(release('user')),
      ...chartOf('user', { 'queue.yaml': queue }, { 'crds/crd.yaml': definition }),
    },
  };
}

export const ORDERS = Object.keys(ordersFor('')).map((name, position) => {
  const id = `order-${position}`;
  return { name, id, files: ordersFor(id)[name], isStuck: name.startsWith('never') };
});
