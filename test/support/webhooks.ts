import { isValidatedOnly, REVIEWED } from '../../src/flux/kinds.js';
import { startFluxgate } from './fluxgate.js';
import { until } from './processes.js';

const ROOT = '/apis/admissionregistration.k8s.io/v1';
const PHASES = { Mutating: 'mutate', Validating: 'validate' };

/** Points both kinds of webhook at a server on loopback. */
export async function registerWebhooks(
  plane,
  { url, ca },
  { failurePolicy = 'Ignore', name = 'fluxgate', ...extra } = {},
) {
  for (const [type, phase] of Object.entries(PHASES)) {
    const resources = Object.values(REVIEWED).filter(({ kind }) => phase === 'validate' || !isValidatedOnly(kind));
    const webhook = {
      name: `${phase}.fluxgate.dev`,
      clientConfig: { url: `${url}/${phase}`, caBundle: Buffer.from(ca()).toString('base64') },
      rules: resources.map(({ group, plural }) => ({
        apiGroups: [group],
        apiVersions: ['*'],
        resources: [plural],
        operations: ['CREATE', 'UPDATE'],
      })),
      admissionReviewVersions: ['v1'],
      sideEffects: 'NoneOnDryRun',
      failurePolicy,
      ...extra,
    };
    const body = {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: `${type}WebhookConfiguration`,
      metadata: { name },
      webhooks: [webhook],
    };
    const path = `${ROOT}/${type.toLowerCase()}webhookconfigurations/${name}?fieldManager=test&force=true`;
    await plane.api('PATCH', path, body, 'application/apply-patch+yaml');
  }
}

export async function unregisterWebhooks(plane) {
  for (const type of Object.keys(PHASES))
    await plane.api('DELETE', `${ROOT}/${type.toLowerCase()}webhookconfigurations/fluxgate`);
}

/** The API server picks up a configuration a moment after it is stored. */
export async function untilCalled(plane, server) {
  const probe = {
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind: 'GitRepository',
    metadata: { name: 'probe' },
    spec: { interval: '1h', url: 'https://example.com/probe' },
  };
  await until('both webhooks to be called', async () => {
    await plane.request(
      'POST',
      '/apis/source.toolkit.fluxcd.io/v1/namespaces/default/gitrepositories?dryRun=All',
      probe,
    );
    return new Set(server.logs().flatMap(({ phase }) => phase ?? [])).size === 2;
  });
}

/** `fluxgate serve` with the cluster's kubeconfig, registered and being called. */
export async function installFluxgate(plane, args = [], webhookOptions = {}) {
  const server = await startFluxgate(['--kubeconfig', plane.kubeconfig, ...args]);
  await registerWebhooks(plane, server, webhookOptions);
  await untilCalled(plane, server);
  return server;
}
