import { startChartServer } from '../../../support/chart-server.js';
import { chart, fromRepository, helmRepository, RELEASE_FILE, releaseOf } from '../../../support/charts.js';
import { startRegistry } from '../../../support/registry.js';
import { applying, repositoryWith, textsOf } from '../../../support/repository.js';
import { configMap, object } from '../../../support/small-fleet.js';
import { each, followed, inert } from './classes.js';

const SOURCES = 'builder/sources.ts';
const OCI = 'builder/fetch/oci-source.ts';
const GIT_VIEW = 'flux/views/git-repository.ts';

const WHEN = inert('It says when Flux fetches, and not what.');
const LOGIN = inert("It is how Flux logs in or connects; fluxgate uses the machine's own logins.");
const SIGNATURE = inert('Signatures are not checked.');
const SUSPEND = followed('flux/views/common.ts');

const CONTENT = { 'apps/object.yaml': configMap('shop') };

const sourceOf = (kind, name, spec) =>
  object(
    'source.toolkit.fluxcd.io/v1',
    kind,
    name,
    { spec: { interval: '1h', ...spec } },
    { namespace: 'flux-system' },
  );

const applied = (source) => ({
  'clusters/prod/apps.yaml': [
    source,
    applying('apps', 'apps', { sourceRef: { kind: source.kind, name: source.metadata.name } }),
  ],
});

export const GitRepository = {
  subject: sourceOf('GitRepository', 'flux-system', { url: 'https://git.example/fleet', ref: { branch: 'main' } }),
  scene: (subject) => ({ files: { ...applied(subject), ...CONTENT } }),
  fields: {
    ...each('url ref include', followed(GIT_VIEW)),
    ...each('recurseSubmodules sparseCheckout', followed('builder/fetch/git-source.ts')),
    ignore: followed(SOURCES),
    suspend: SUSPEND,
    ...each('interval timeout', WHEN),
    ...each('provider secretRef proxySecretRef serviceAccountName', LOGIN),
    verify: SIGNATURE,
  },
};

export const OCIRepository = {
  subject: sourceOf('OCIRepository', 'apps', { insecure: true }),
  async start() {
    const registry = await startRegistry();
    await registry.pushArtifact('apps:latest', textsOf(CONTENT));
    return registry;
  },
  scene: (subject, registry) => ({
    files: applied({ ...subject, spec: { url: registry.urlOf('apps'), ...subject.spec } }),
    flags: { offline: false },
  }),
  fields: {
    ...each('url ref insecure layerSelector', followed(OCI, SOURCES, 'flux/views/oci-repository.ts')),
    ignore: followed(SOURCES),
    suspend: SUSPEND,
    ...each('interval timeout', WHEN),
    ...each('provider secretRef certSecretRef proxySecretRef serviceAccountName', LOGIN),
    verify: SIGNATURE,
  },
};

export const Bucket = {
  subject: sourceOf('Bucket', 'apps', { bucketName: 'apps', endpoint: 'bucket.example' }),
  scene: (subject) => ({
    files: applied(subject),
    flags: { source: [['Bucket/flux-system/apps', repositoryWith(CONTENT)]] },
  }),
  fields: {
    ignore: followed(SOURCES),
    suspend: SUSPEND,
    ...each('bucketName endpoint region prefix', inert('A bucket is never fetched: --source gives its content.')),
    ...each('interval timeout', WHEN),
    ...each('provider insecure secretRef certSecretRef proxySecretRef serviceAccountName sts', LOGIN),
  },
};

export const HelmRepository = {
  subject: helmRepository({}),
  async start() {
    const server = await startChartServer();
    await server.publish(chart());
    return server;
  },
  scene: (subject, { url }) => ({
    files: { [RELEASE_FILE]: [{ ...subject, spec: { url, ...subject.spec } }, releaseOf(fromRepository('1.0.0'))] },
    flags: { offline: false },
  }),
  fields: {
    ...each('url type insecure', followed('flux/views/helm-repository.ts')),
    suspend: SUSPEND,
    ...each('interval timeout', WHEN),
    ...each('provider secretRef certSecretRef passCredentials', LOGIN),
    accessFrom: inert('Flux does not implement it.'),
  },
};

export const HelmChart = {
  subject: sourceOf('HelmChart', 'app', { chart: './app', sourceRef: { kind: 'GitRepository', name: 'flux-system' } }),
  scene: (subject) => ({
    files: {
      ...chart(),
      [RELEASE_FILE]: [subject, releaseOf({ chartRef: { kind: 'HelmChart', name: 'app', namespace: 'flux-system' } })],
    },
  }),
  fields: {
    ...each(
      'chart version sourceRef valuesFiles ignoreMissingValuesFiles reconcileStrategy',
      followed('flux/views/helm-chart.ts', 'flux/views/common.ts'),
    ),
    suspend: SUSPEND,
    interval: WHEN,
    verify: SIGNATURE,
  },
};
