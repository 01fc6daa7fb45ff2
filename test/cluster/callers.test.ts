import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createAuthority, DAY_MS, issueLeaf } from '../../src/tls/certificates.js';
import { startControlPlane } from '../support/control-plane.js';
import { admissionReview } from '../support/fluxgate.js';
import { call } from '../support/https.js';
import { CHART, installChart, NAMESPACE } from '../support/installation.js';
import { annotation, configMap, gitRepository, helmRelease, imagePolicy, objectsIn } from '../support/objects.js';
import { eventually, until } from '../support/processes.js';

const CONFIGURATION = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/fluxgate';
const HOST = `fluxgate.${NAMESPACE}.svc`;
const JSON_PATCH = 'application/json-patch+json';
const FAIL = { webhook: { failurePolicy: 'Fail' } };

const pinned = (name, source = 'values') =>
  helmRelease(
    'default',
    name,
    { valuesFrom: [{ kind: 'ConfigMap', name: source }] },
    { 'fluxgate.dev/pin-values': 'true' },
  );
const followsImage = helmRelease(
  'default',
  'image',
  { values: { tag: 'git' } },
  { 'path.fluxgate.dev/a': '$.spec.values.tag', 'policy.fluxgate.dev/a': 'default:app:tag' },
);
const isPinned = ({ spec }) => spec.valuesFrom[0].name !== 'values';

let plane, objects, chart;
const dryApply = (object) => objects.apply(object, '&dryRun=All');
const untilStamping = () => until('stamps', async () => isPinned(await dryApply(pinned('probe'))));
const entries = async () => (await plane.api('GET', CONFIGURATION)).webhooks;
const tokenPath = async () =>
  (await entries()).find(({ name }) => name === 'stamp.fluxgate.dev').clientConfig.service.path;

function useCluster(install) {
  beforeAll(async () => {
    plane = await startControlPlane();
    objects = objectsIn(plane);
    await objects.apply(configMap('default', 'values', { 'values.yaml': 'a: 1' }));
    await objects.setStatus(await objects.apply(imagePolicy('default', 'app')), {
      latestRef: { name: 'app', tag: '7.7.7' },
    });
    chart = await install();
  });
  afterAll(async () => {
    await chart?.stop();
    await plane?.stop();
  });
}

/** Posts reviews straight to each replica, as any pod can. */
async function expectNothingFrom(paths) {
  for (const replica of chart.endpoints) {
    for (const path of paths) {
      const ask = async (object) => {
        const body = admissionReview(object, null, { uid: 'made-up' });
        const { json } = await call(replica.url + path, { method: 'POST', body, rejectUnauthorized: false });
        return JSON.stringify(json) + atob(json.response?.patch ?? '');
      };
      expect(await ask(pinned('made-up'))).toBe(await ask(pinned('made-up', 'absent')));
      expect(await ask(followsImage)).not.toContain('7.7.7');
    }
  }
  const { items } = await plane.api('GET', '/api/v1/configmaps?labelSelector=fluxgate.dev/snapshot');
  expect(JSON.stringify(items)).not.toContain('made-up');
}

describe('a caller that is not the API server', () => {
  const OPEN_PATHS = [
    '/mutate',
    '/validate',
    '/unstamped',
    '/hold',
    '/',
    '/mutate/',
    `/mutate/${'0'.repeat(48)}`,
    '/mutate/%',
  ];
  useCluster(() => installChart(plane));

  test('learns and writes nothing, while the API server gets its stamps from each replica', async () => {
    for (const replica of await Promise.all([chart.startReplica(), chart.startReplica()])) {
      await untilStamping();
      await expectNothingFrom(OPEN_PATHS);
      await chart.stopReplica(replica);
      if (chart.endpoints.size === 0) await chart.startReplica();
    }
    await untilStamping();
    expect((await dryApply(followsImage)).spec.values.tag).toBe('7.7.7');
    expect(chart.forbidden()).toEqual([]);
  });

  test('cannot read the token as one of statusReaders, or in a log', async () => {
    const path = await tokenPath();
    await chart.helm({ statusReaders: [{ kind: 'User', name: 'reader' }] });
    const read = (type) => plane.tryKubectl(['--as=reader', 'get', `${type}webhookconfiguration/fluxgate`, '-o=json']);
    await eventually(async () => expect((await read('validating')).stdout).toContain('/validate'));
    expect((await read('validating')).stdout).not.toContain(path);
    expect((await read('mutating')).stderr).toContain('forbidden');
    for (const replica of chart.endpoints) expect(replica.process.output()).not.toContain(path.split('/').at(-1));
  });

  test.each([{}, FAIL])('is shown no token in an outage, with %j', async (values) => {
    const path = await tokenPath();
    await chart.helm(values);
    expect(await tokenPath()).toBe(path);
    await chart.stopReplicas();
    const refusal = await dryApply(pinned('new')).catch((error) => error.message);
    const shown = new URL(/Post "(.+?)"/.exec(refusal)[1]);
    expect(refusal).not.toContain(path);

    await chart.startReplica();
    await untilStamping();
    await expectNothingFrom([shown.pathname]);
  });

  test('a write that fails closed is stored without the mark, and a second apply changes nothing', async () => {
    const forged = gitRepository('default', 'forged', {}, { 'fluxgate.dev/unstamped': 'true' });
    for (const object of [pinned('twice'), gitRepository('default', 'twice'), forged]) {
      const stored = await objects.apply(object);
      expect(annotation(stored, 'fluxgate.dev/unstamped')).toBeUndefined();
      expect(await dryApply(object)).toMatchObject({ metadata: { generation: 1 }, spec: stored.spec });
    }
    const source = gitRepository('default', 'twice');
    expect(await objects.apply(source)).toEqual(await objects.get(source));
    expect((await objects.get(source)).metadata.annotations).toBeUndefined();
  });

  test('a write that fails closed is refused when only the call that stamps fails', async () => {
    await chart.helm();
    const at = `/webhooks/${(await entries()).findIndex(({ name }) => name === 'stamp.fluxgate.dev')}/clientConfig/service/path`;
    const old = await tokenPath();
    await plane.api('PATCH', CONFIGURATION, [{ op: 'replace', path: at, value: '/elsewhere' }], JSON_PATCH);
    await eventually(() => expect(dryApply(pinned('new'))).rejects.toThrow(/503.*did not get to stamp/));
    await dryApply(helmRelease('default', 'plain'));

    // This is also how the token is replaced.
    const removals = (await entries()).flatMap(({ clientConfig }, index) =>
      [old, '/elsewhere'].includes(clientConfig.service.path)
        ? [{ op: 'remove', path: `/webhooks/${index}/clientConfig/service/path` }]
        : [],
    );
    await plane.api('PATCH', CONFIGURATION, removals, JSON_PATCH);
    await untilStamping();
    await expectNothingFrom([old]);
  });

  test.each(['secret', 'certManager'])('learns and writes nothing with tls.mode %s', async (mode) => {
    await chart.stopReplicas();
    const authority = await createAuthority(DAY_MS);
    const { cert, key } = await issueLeaf(authority, [HOST], DAY_MS);
    const secret = configMap(NAMESPACE, 'fluxgate-tls', { 'tls.crt': btoa(cert), 'tls.key': btoa(key) });
    await objects.apply({ ...secret, kind: 'Secret' });
    await plane.kubectl(['delete', 'mutatingwebhookconfiguration,validatingwebhookconfiguration', 'fluxgate']);
    if (mode === 'certManager') await plane.installCrds(['Certificate', 'Issuer'].map(certManagerCrd));
    await chart.helm({ tls: { mode, secretName: 'fluxgate-tls', caBundle: authority.cert } });
    if (mode === 'certManager') {
      const inject = (_, at) => ({
        op: 'add',
        path: `/webhooks/${at}/clientConfig/caBundle`,
        value: btoa(authority.cert),
      });
      await plane.api('PATCH', CONFIGURATION, (await entries()).map(inject), JSON_PATCH);
    }

    await chart.startReplica();
    await untilStamping();
    await expectNothingFrom(OPEN_PATHS);
  });
});

function certManagerCrd(kind) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const spec = { group: 'cert-manager.io', scope: 'Namespaced', names: { kind, plural }, versions };
  return { metadata: { name: `${plural}.cert-manager.io` }, spec };
}

/** The chart as it was before the token: `/mutate` stamps, and the replicas know no other route for that. */
function chartWithoutToken() {
  const folder = join(plane.dir, 'without-token');
  cpSync(CHART, folder, { recursive: true });
  const deployment = join(folder, 'templates/deployment.yaml');
  writeFileSync(deployment, readFileSync(deployment, 'utf8').replace(/.*--webhook-token\n/, ''));
  cpSync(new URL('../fixtures/webhooks-without-token.tpl', import.meta.url), join(folder, 'templates/webhooks.yaml'));
  return folder;
}

describe.each([{}, FAIL])('the upgrade from a chart without the token, with %j', (values) => {
  useCluster(() => installChart(plane, values, chartWithoutToken()));

  test('refuses no write and undoes no pin, and then other callers get nothing', async () => {
    const old = await Promise.all([chart.startReplica(), chart.startReplica()]);
    await untilStamping();
    const lost = [];
    let [count, isDone] = [0, false];
    const writing = (async () => {
      while (!isDone) {
        const stored = await dryApply(pinned(`new-${count++}`)).catch((error) => void lost.push(error.message));
        if (stored && (!isPinned(stored) || annotation(stored, 'fluxgate.dev/unstamped'))) lost.push('not stamped');
      }
    })();
    const someWrites = () => {
      const goal = count + 20;
      return until('writes', () => count >= goal);
    };

    try {
      await chart.helm(values);
      // The leader goes first, so that the Lease changes hands while an old replica is left.
      if (await old[1].metric('fluxgate_leader ')) old.reverse();
      for (const replica of old) {
        await someWrites();
        await chart.startReplica();
        await someWrites();
        chart.endpoints.delete(replica);
        await replica.process.stop('SIGTERM');
      }
      const isClosed = (replica) =>
        replica.logs().some(({ msg }) => msg === 'stamping only for callers with the token');
      await until('the hand-over', () => [...chart.endpoints].every(isClosed));
      await someWrites();
    } finally {
      isDone = true;
      await writing;
    }
    expect(lost).toEqual([]);
    await expectNothingFrom(['/mutate']);
  });

  test('can be rolled back, and the new replicas stamp until they are replaced', async () => {
    await chart.helm(values, chartWithoutToken());
    const ask = ({ url }) =>
      call(`${url}/mutate`, { method: 'POST', body: admissionReview(followsImage), rejectUnauthorized: false });
    for (const replica of chart.endpoints)
      await eventually(async () => expect(atob((await ask(replica)).json.response.patch)).toContain('7.7.7'));
    await untilStamping();
  });
});
