import { X509Certificate } from 'node:crypto';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { certificatesIn } from '../../../src/kube/trust.js';
import { Metrics } from '../../../src/observe/metrics.js';
import { ClusterAuthority } from '../../../src/tls/cluster-authority.js';
import { MemoryApi, memoryLog } from '../../support/memory-api.js';

const SECRET = '/api/v1/namespaces/system/secrets/ca';
const CONFIGURATIONS = ['mutating', 'validating'].map(
  (phase) => `/apis/admissionregistration.k8s.io/v1/${phase}webhookconfigurations/fluxgate`,
);
const STEP = 5000;
const OVERLAP = 60_000;
const TIMES = { caLifetime: 60 * OVERLAP, leafLifetime: 600 * OVERLAP, caOverlap: OVERLAP };

let api;
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['Date', 'performance'] });
  api = new MemoryApi();
  for (const path of CONFIGURATIONS) api.put(path, { webhooks: [{ name: 'hook', clientConfig: {} }] });
});
afterEach(() => vi.useRealTimers());

function replica(times) {
  const client = api.client();
  const log = memoryLog();
  const names = { namespace: 'system', caSecret: 'ca', name: 'fluxgate' };
  const authority = new ClusterAuthority({ ...names, ...TIMES, ...times, client, log, metrics: new Metrics() });
  return { client, log, leaf: async () => (await authority.refresh()).cert };
}

const stored = (file) => atob(api.get(SECRET).data[file] ?? '');
const bundleIn = (path) => certificatesIn(atob(api.get(path).webhooks[0].clientConfig.caBundle));
const isFrom = (leaf, ca) => new X509Certificate(leaf).verify(new X509Certificate(ca).publicKey);
const isTrusted = (leaf) => CONFIGURATIONS.every((path) => bundleIn(path).some((ca) => isFrom(leaf, ca)));

/** Lets time pass. Each leaf must be trusted when it is taken up, and still when it is put down. */
async function serve(replicas, ms) {
  let leaves = await Promise.all(replicas.map(({ leaf }) => leaf()));
  for (let passed = 0; passed < ms; passed += STEP) {
    vi.advanceTimersByTime(STEP);
    const next = await Promise.all(replicas.map(({ leaf }) => leaf()));
    expect([...leaves, ...next].every(isTrusted)).toBe(true);
    leaves = next;
  }
  return leaves;
}

async function twoReplicas() {
  const replicas = [replica(), replica()];
  for (const { leaf } of replicas) await leaf();
  return replicas;
}

test('two replicas that start at once agree on one CA', async () => {
  const replicas = [replica(), replica()];
  await Promise.allSettled(replicas.map(({ leaf }) => leaf()));
  expect(api.writes.filter(({ method }) => method === 'POST')).toHaveLength(2);
  const leaves = await serve(replicas, STEP);
  expect(leaves.map((leaf) => isFrom(leaf, stored('ca.crt')))).toEqual([true, true]);
  expect(replicas.flatMap(({ log }) => log.problems)).toEqual([]);
});

test('nothing is written while the CA has over a third of its life left', async () => {
  const replicas = await twoReplicas();
  api.writes.length = 0;
  vi.advanceTimersByTime(38 * OVERLAP);
  await serve(replicas, OVERLAP);
  expect(api.writes).toEqual([]);
});

test('a new CA is trusted for the overlap before it signs, and the old one for the overlap after', async () => {
  const replicas = await twoReplicas();
  const old = stored('ca.crt');
  vi.advanceTimersByTime(41 * OVERLAP);

  await serve(replicas, OVERLAP - STEP);
  const next = stored('next.crt');
  expect(stored('ca.crt')).toBe(old);
  expect(bundleIn(CONFIGURATIONS[0])).toEqual([old.trim(), next.trim()]);

  const leaves = await serve(replicas, OVERLAP - STEP);
  expect(leaves.map((leaf) => isFrom(leaf, next))).toEqual([true, true]);
  expect(bundleIn(CONFIGURATIONS[0])).toEqual([next.trim(), old.trim()]);

  await serve(replicas, OVERLAP / 2);
  expect(CONFIGURATIONS.map(bundleIn)).toEqual([[next.trim()], [next.trim()]]);
  expect(Object.keys(api.get(SECRET).data)).toEqual(['ca.crt', 'ca.key']);
});

test('a new CA does not sign while it cannot be put into the bundle', async () => {
  const only = replica();
  await only.leaf();
  const old = stored('ca.crt');
  only.client.before = (method) => method === 'PATCH' && Promise.reject(new Error('forbidden'));
  vi.advanceTimersByTime(41 * OVERLAP);
  await serve([only], 3 * OVERLAP);
  expect(stored('next.crt')).not.toBe('');
  expect(stored('ca.crt')).toBe(old);
});

test('a deleted Secret is made again, and the leaves move over without a gap in trust', async () => {
  const replicas = await twoReplicas();
  const old = stored('ca.crt');
  api.remove(SECRET);
  const early = await serve(replicas, STEP);
  expect(early.map((leaf) => isFrom(leaf, old))).toEqual([true, true]);
  await serve(replicas, 2 * OVERLAP);
  expect(stored('ca.crt')).not.toBe(old);
  expect(bundleIn(CONFIGURATIONS[1])).toEqual([stored('ca.crt').trim()]);
});

test('a Secret that holds something else is not overwritten', async () => {
  const secret = api.put(SECRET, { metadata: { name: 'ca' }, data: { password: btoa('mine') } });
  const { leaf, log } = replica();
  await expect(leaf()).rejects.toThrow('there is no CA yet');
  expect(log.problems).toEqual([expect.stringContaining('in the Secret ca are not a CA and its key')]);
  expect(api.get(SECRET)).toEqual(secret);
});

test('a leaf is renewed at half its life, also while the API server is away', async () => {
  const only = replica({ leafLifetime: 2 * OVERLAP });
  const first = await only.leaf();
  only.client.before = () => Promise.reject(new Error('connection refused'));
  expect(await serve([only], OVERLAP - STEP)).toEqual([first]);
  expect(await serve([only], STEP)).not.toEqual([first]);
});
