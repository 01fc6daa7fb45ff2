import { configMap, helmRelease, objectsIn } from './objects.js';
import { until } from './processes.js';

export const PIN = { 'fluxgate.dev/pin-values': 'true' };

export const pinState = (release) => JSON.parse(release.metadata.annotations['fluxgate.dev/pinned-values']);

export const ociRepository = (namespace, spec) => ({
  apiVersion: 'source.toolkit.fluxcd.io/v1',
  kind: 'OCIRepository',
  metadata: { namespace, name: 'app' },
  spec: { interval: '1h', url: 'oci://127.0.0.1/charts/app', ...spec },
});

/** A namespace with the ConfigMap `values`, and the manifest of a release `app` that pins it. */
export async function pinnedRelease(plane, baseSpec = {}) {
  const objects = objectsIn(plane);
  const namespace = await plane.namespace();
  const source = (text, name = 'values') => objects.apply(configMap(namespace, name, { 'values.yaml': text }));
  const valuesFrom = [{ kind: 'ConfigMap', name: 'values' }];
  const manifest = (spec, annotations = PIN) =>
    helmRelease(namespace, 'app', { valuesFrom, ...baseSpec, ...spec }, annotations);
  const snapshot = async () =>
    objects.get(configMap(namespace, (await objects.get(manifest())).spec.valuesFrom[0].name));
  await source('a: 1');
  return {
    namespace,
    source,
    manifest,
    snapshot,
    pinned: async () => (await snapshot()).data['values.yaml'],
    state: async () => pinState(await objects.get(manifest())),
    /** The reconciler's own write. After it, whatever was due has been done. */
    restamp: () =>
      plane.api(
        'PATCH',
        `/apis/helm.toolkit.fluxcd.io/v2/namespaces/${namespace}/helmreleases/app?fieldManager=fluxgate-reconciler`,
        {},
      ),
  };
}

/** The API server picks up the webhooks, their CA and their token a moment after each is stored. */
export function untilPinning(plane, isPinning = true) {
  const probe = helmRelease('default', 'probe', { valuesFrom: [{ kind: 'ConfigMap', name: 'probe' }] }, PIN);
  return until(`pinning to be ${isPinning}`, async () => {
    const { metadata } = await objectsIn(plane).apply(probe, '&dryRun=All');
    return 'fluxgate.dev/pinned-values' in metadata.annotations === isPinning;
  });
}

/** Runs `meanwhile` between `helm uninstall` and a new install. */
export async function whileUninstalled(plane, chart, meanwhile, flags = []) {
  await chart.uninstall();
  await untilPinning(plane, false);
  try {
    await meanwhile();
  } finally {
    await chart.installAgain();
    await chart.startReplica(flags);
    await untilPinning(plane);
  }
}
