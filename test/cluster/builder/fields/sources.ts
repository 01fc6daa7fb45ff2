import { startChartServer } from '../../../support/chart-server.js';
import { chart, fromRepository, helmRepository, RELEASE_FILE, releaseOf } from '../../../support/charts.js';
import { startRegistry } from '../../../support/registry.js';
import { applying, repositoryWith, textsOf } from '../../../support/repository.js';
import { configMap, object } from '../../../support/small-fleet.js';
import { changing, each, followed, inert, unchecked } from './classes.js';

const IGNORING = 'builder/source/ignoring.ts';
const TREE = 'builder/source/git-tree.ts';
const GENERATOR = 'builder/source/generator.ts';
const OCI = 'builder/fetch/oci-source.ts';
const GIT_VIEW = 'flux/views/git-repository.ts';

const WHEN = inert('It says when Flux fetches, and not what.');
const LOGIN = inert("It is how Flux logs in or connects; fluxgate uses the machine's own logins.");
const SIGNATURE = inert("It changes no content, and the keys that it trusts are the cluster's.");
const IGNORE = changing(followed(IGNORING), { ignore: 'object.yaml' });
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
    recurseSubmodules: followed(TREE),
    sparseCheckout: changing(followed(TREE), { sparseCheckout: ['clusters'] }),
    ignore: IGNORE,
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
    ...each('url ref insecure layerSelector', followed(OCI, IGNORING, 'flux/views/oci-repository.ts')),
    ignore: IGNORE,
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
    ignore: IGNORE,
    suspend: SUSPEND,
    prefix: changing(followed(IGNORING), { prefix: 'other/' }),
    ...each('bucketName endpoint region', inert('A bucket is never fetched: --source gives its content.')),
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

export const ExternalArtifact = {
  subject: object(
    'source.toolkit.fluxcd.io/v1',
    'ExternalArtifact',
    'apps',
    { spec: {} },
    { namespace: 'flux-system' },
  ),
  scene: (subject) => ({
    files: applied(subject),
    flags: { source: [['ExternalArtifact/flux-system/apps', repositoryWith(CONTENT)]] },
  }),
  fields: { sourceRef: inert('It only names what makes the artifact.') },
};

const COPY = { from: '@repo/apps', to: '@artifact/' };
const copying = (copy, rest) => ({ artifacts: [{ name: 'apps', copy: [{ ...COPY, ...copy }], ...rest }] });

export const ArtifactGenerator = {
  subject: object(
    'source.extensions.fluxcd.io/v1beta1',
    'ArtifactGenerator',
    'all',
    { spec: { sources: [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }], ...copying() } },
    { namespace: 'flux-system' },
  ),
  // A row's list takes the place of the subject's, so its entries are filled up.
  scene({ spec, ...rest }) {
    const artifacts = spec.artifacts.map(({ copy = [{}], ...made }) => copying(copy[0], made).artifacts[0]);
    const user = applying('apps', 'apps', { sourceRef: { kind: 'ExternalArtifact', name: 'apps' } });
    return { files: { 'clusters/prod/apps.yaml': [{ ...rest, spec: { ...spec, artifacts } }, user], ...CONTENT } };
  },
  newer: ['pathPattern', 'commonMetadata'],
  fields: {
    ...each('sources artifacts', followed(GENERATOR)),
    pathPattern: changing(followed(GENERATOR), { pathPattern: '@repo/none/{name}' }),
    'artifacts.copy.exclude': changing(followed(GENERATOR), copying({ exclude: ['*.yaml'] })),
    'artifacts.copy.strategy': unchecked(/extracts an archive/, 'Extract'),
    'artifacts.originRevision': inert('It is an annotation of the artifact, for notifications.', '@repo'),
    commonMetadata: inert('It goes on the ExternalArtifacts, which are not printed.', { labels: { a: 'b' } }),
  },
};
