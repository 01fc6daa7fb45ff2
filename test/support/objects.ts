const pluralOf = (kind) => `${kind.toLowerCase().replace(/y$/, 'ie')}s`;

/** The API path of an object; without a name, of its collection. */
export function pathOf({ apiVersion, kind, metadata }, name = metadata.name) {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  return [root, 'namespaces', metadata.namespace, pluralOf(kind), name].filter(Boolean).join('/');
}

function builder(apiVersion, kind, defaults) {
  return (namespace, name, spec = {}, annotations) =>
    JSON.parse(
      JSON.stringify({ apiVersion, kind, metadata: { namespace, name, annotations }, spec: { ...defaults, ...spec } }),
    );
}

export const chartTemplate = (spec = {}) => ({
  spec: {
    chart: './app',
    reconcileStrategy: 'Revision',
    sourceRef: { kind: 'GitRepository', name: 'charts' },
    ...spec,
  },
});

export const helmRelease = builder('helm.toolkit.fluxcd.io/v2', 'HelmRelease', {
  interval: '1h',
  chart: chartTemplate(),
});
export const helmChart = builder('source.toolkit.fluxcd.io/v1', 'HelmChart', {
  interval: '1h',
  ...chartTemplate().spec,
});
export const gitRepository = builder('source.toolkit.fluxcd.io/v1', 'GitRepository', {
  interval: '1h',
  url: 'https://example.com/repository',
  ref: { branch: 'main' },
});
export const kustomization = builder('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', {
  interval: '1h',
  prune: true,
  sourceRef: { kind: 'GitRepository', name: 'fleet' },
});
export const imagePolicy = builder('image.toolkit.fluxcd.io/v1', 'ImagePolicy', {
  imageRepositoryRef: { name: 'app' },
  policy: { semver: { range: '*' } },
});

export const configMap = (namespace, name, data) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace, name },
  data,
});

export const including = (...names) => ({ include: names.map((name) => ({ repository: { name }, toPath: name })) });

/** Post-renderers that set `data.note` on every ConfigMap. */
export const noteRenderers = (note) => [
  {
    kustomize: {
      patches: [{ target: { kind: 'ConfigMap' }, patch: `- op: add\n  path: /data/note\n  value: ${note}\n` }],
    },
  },
];

export const annotation = (object, key) => object.metadata.annotations?.[key];

/** Short forms of the calls that tests make all the time. */
export function objectsIn(plane) {
  const get = (object) => plane.api('GET', pathOf(object));
  return {
    get,
    annotationOf: async (object, key) => annotation(await get(object), key),
    /** Server-side and forced, as Flux applies. */
    apply: (object, query = '') =>
      plane.api(
        'PATCH',
        `${pathOf(object)}?fieldManager=test-applier&force=true${query}`,
        object,
        'application/apply-patch+yaml',
      ),
    patch: (object, body) => plane.api('PATCH', pathOf(object), body),
    setStatus: (object, status) => plane.api('PATCH', `${pathOf(object)}/status`, { status }),
    remove: (object) => plane.api('DELETE', pathOf(object)),
    async eventsOf({ kind, metadata }, reason) {
      const { items } = await plane.api('GET', `/api/v1/namespaces/${metadata.namespace}/events`);
      const about = ({ involvedObject }) => involvedObject.kind === kind && involvedObject.name === metadata.name;
      return items.filter((event) => about(event) && event.reason === reason);
    },
  };
}
