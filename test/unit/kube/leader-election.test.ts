import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LeaderElection } from '../../../src/kube/leader-election.js';
import { MemoryApi, memoryLog } from '../../support/memory-api.js';

vi.mock('node:timers/promises', () => import('../../support/fake-timers.js'));

const LEASE = '/apis/coordination.k8s.io/v1/namespaces/system/leases/fluxgate';
const DURATION = 15_000;
const advance = (ms) => vi.advanceTimersByTimeAsync(ms);

let api;
beforeEach(() => {
  vi.useFakeTimers();
  api = new MemoryApi();
});
afterEach(() => vi.useRealTimers());

function replica() {
  const client = api.client();
  const log = memoryLog();
  const terms = [];
  const lead = (signal) => terms.push(signal);
  const election = new LeaderElection({
    client,
    namespace: 'system',
    name: 'fluxgate',
    durationMs: DURATION,
    log,
    lead,
  });
  return { client, log, terms, election, leads: () => terms.some(({ aborted }) => !aborted) };
}

async function leaderAndFollower() {
  const leader = replica();
  await advance(1);
  const follower = replica();
  await advance(1);
  return { leader, follower };
}

const unreachable = () => Promise.reject(new Error('connection refused'));

test('the first replica takes the Lease, and renews it in one unbroken term', async () => {
  const { leader, follower } = await leaderAndFollower();
  const taken = api.get(LEASE).spec;
  expect(taken).toMatchObject({ leaseDurationSeconds: 15, leaseTransitions: 0 });

  await advance(10 * DURATION);
  expect(leader.terms).toMatchObject([{ aborted: false }]);
  expect(follower.terms).toEqual([]);
  const renewed = api.get(LEASE).spec;
  expect(renewed).toEqual({ ...taken, renewTime: expect.stringMatching(/\.\d{6}Z$/) });
  expect(Date.now() - Date.parse(renewed.renewTime)).toBeLessThan(DURATION / 4);
});

test('a leader that is cut off steps down before the follower takes over', async () => {
  const { leader, follower } = await leaderAndFollower();
  leader.client.before = unreachable;
  await advance(0.9 * DURATION);
  expect([leader.leads(), follower.leads()]).toEqual([false, false]);
  await advance(0.3 * DURATION);
  expect([leader.leads(), follower.leads()]).toEqual([false, true]);
  expect(api.get(LEASE).spec.leaseTransitions).toBe(1);
});

test('a leader that finds another holder ends its term at once', async () => {
  const { leader } = await leaderAndFollower();
  const lease = api.get(LEASE);
  api.put(LEASE, { ...lease, spec: { ...lease.spec, holderIdentity: 'other' } });
  await advance(DURATION / 5);
  expect(leader.leads()).toBe(false);
  expect(api.get(LEASE).spec.holderIdentity).toBe('other');
});

test("expiry goes by the holder's duration and the follower's own clock", async () => {
  const spec = { holderIdentity: 'other', leaseDurationSeconds: 60, renewTime: '2001-01-01T00:00:00.000000Z' };
  api.put(LEASE, { metadata: { name: 'fluxgate' }, spec });
  const follower = replica();
  await advance(59_000);
  expect(follower.leads()).toBe(false);
  await advance(3000);
  expect(follower.leads()).toBe(true);
});

test('a leader that stops releases the Lease, and the follower need not wait for it to expire', async () => {
  const { leader, follower } = await leaderAndFollower();
  await leader.election.stop();
  await advance(DURATION / 10);
  expect([leader.leads(), follower.leads()]).toEqual([false, true]);
});

test("a follower that stops leaves the leader's Lease alone", async () => {
  const { follower } = await leaderAndFollower();
  const lease = api.get(LEASE);
  await follower.election.stop();
  expect(api.get(LEASE)).toEqual(lease);
});

test.each([
  ['POST', undefined],
  ['PUT', { metadata: { name: 'fluxgate' }, spec: {} }],
])('of two replicas that %s at once, one leads and the other does not complain', async (method, lease) => {
  if (lease) api.put(LEASE, lease);
  const replicas = [replica(), replica()];
  await advance(1);
  expect(api.writes).toMatchObject([{ method }, { method }]);
  expect(replicas.map(({ leads }) => leads())).toEqual([true, false]);
  expect(replicas[1].log.problems).toEqual([]);
});

test('a short outage costs nothing; after a long one a new term starts', async () => {
  const { client, terms, log } = replica();
  const outage = async (ms) => {
    await advance(1);
    client.before = unreachable;
    await advance(ms);
    client.before = () => undefined;
    await advance(DURATION);
  };
  await outage(DURATION / 2);
  expect(terms).toMatchObject([{ aborted: false }]);
  await outage(10 * DURATION);
  expect(terms).toMatchObject([{ aborted: true }, { aborted: false }]);
  expect(log.problems).toEqual(Array(2).fill(expect.stringContaining('connection refused')));
});
