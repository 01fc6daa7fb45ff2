import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { DAY_MS, issueLeaf, LOOPBACK_NAMES } from '../../src/tls/certificates.js';
import { until } from './processes.js';

/** A webhook that asks `allows` about each real update of a ConfigMap in the namespace. */
async function guardConfigMapUpdates(plane, namespace, allows) {
  let called = false;
  const server = createServer(await issueLeaf(plane.authority, LOOPBACK_NAMES, DAY_MS), async (request, response) => {
    const { apiVersion, kind, request: review } = await json(request);
    called = true;
    const allowed = review.operation !== 'UPDATE' || review.dryRun || (await allows(review));
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ apiVersion, kind, response: { uid: review.uid, allowed } }));
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');

  await plane.api('POST', '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations', {
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'gate.example.com',
        clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(plane.authority.cert) },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE', 'UPDATE'] }],
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        timeoutSeconds: 30,
      },
    ],
  });
  await until('the gate to be called', async () => {
    await plane.api('POST', `/api/v1/namespaces/${namespace}/configmaps?dryRun=All`, { metadata: { name: 'probe' } });
    return called;
  });
}

/** Holds the namespace's ConfigMap updates until it is opened, and so keeps a Helm upgrade running. */
export async function holdConfigMapUpdates(plane, namespace) {
  let open, arrived;
  const opened = new Promise((resolve) => (open = resolve));
  const reached = new Promise((resolve) => (arrived = resolve));
  await guardConfigMapUpdates(plane, namespace, async () => {
    arrived();
    await opened;
    return true;
  });
  return { reached, open };
}

/** Returns a function that makes the next upgrades of a release fail for a passing reason. Their rollbacks succeed. */
export async function failingUpgrades(plane, namespace) {
  const left = new Map();
  await guardConfigMapUpdates(plane, namespace, ({ name, object, oldObject }) => {
    if (!left.get(name) || isDeepStrictEqual(object.data, oldObject.data)) return true;
    left.set(name, left.get(name) - 1);
    return false;
  });
  return (name, times) => left.set(name, times);
}
