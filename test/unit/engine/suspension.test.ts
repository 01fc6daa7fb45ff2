import { expect, test } from 'vitest';
import { defaultPolicy } from '../../../src/engine/policy/default.js';
import { policyFrom } from '../../../src/engine/policy/load.js';
import { review } from '../../../src/engine/review.js';
import { viewOf } from '../../support/core.js';
import { configMap, helmRelease, imagePolicy } from '../../support/objects.js';

const cluster = viewOf({ ...imagePolicy('a', 'app'), status: { latestRef: { name: 'app', tag: '7' } } });

/** Both phases. */
async function admit(manifest, oldObject) {
  const request = { kind: 'HelmRelease', namespace: 'a', name: 'b', object: manifest, oldObject };
  const { object, findings } = await review(request, defaultPolicy, { cluster });
  return { object, severities: findings.map(({ severity }) => severity) };
}

/** A release with a patch for each unknown operation. */
function release(suspend, ...operations) {
  const patches = operations.map((op) => ({ target: { kind: 'Pod' }, patch: `- op: ${op}\n  path: /a\n` }));
  const postRenderers = patches.length > 0 ? [{ kustomize: { patches } }] : undefined;
  return helmRelease('a', 'b', { suspend, postRenderers });
}

test('a write that suspends passes with a new fault, and so does its re-apply', async () => {
  const suspended = await admit(release(true, 'drop'), release(false));
  expect(suspended.severities).toEqual(['warn']);
  expect(await admit(release(true, 'drop'), suspended.object)).toEqual(suspended);
});

test.each([
  ['creating a suspended object', undefined],
  ['editing a suspended object', release(true)],
])('%s is judged as usual', async (_, old) => {
  expect((await admit(release(true, 'drop'), old)).severities).toEqual(['deny']);
});

test.each([
  ['the fault that came with the suspension is refused', ['old', 'new'], ['warn', 'deny']],
  ['a fault from before it is a warning', ['old'], ['warn']],
  ['a mended object passes', [], []],
])('on resuming, %s', async (_, operations, severities) => {
  const { object } = await admit(release(true, 'old', 'new'), release(false, 'old'));
  const resumed = await admit(release(false, ...operations), object);
  expect(resumed.severities).toEqual(severities);
  expect(resumed.object.metadata.annotations).not.toHaveProperty(['fluxgate.dev/suspension']);
});

test('a write cannot clear the record', async () => {
  const { object } = await admit(release(true, 'new'), release(false));
  const forged = structuredClone(object);
  forged.metadata.annotations['fluxgate.dev/suspension'] = '{}';
  expect((await admit(forged, object)).object).toEqual(object);
});

test('the record stays small, and misses none of many faults', async () => {
  const operations = Array.from({ length: 100 }, (_, at) => `new${at}`);
  const { object } = await admit(release(true, ...operations), release(false));
  expect(object.metadata.annotations['fluxgate.dev/suspension'].length).toBeLessThan(500);
  expect((await admit(release(false, 'new99'), object)).severities).toEqual(['deny']);
});

test('a write that suspends passes with an opt-in that is refused, and undoes no stamp', async () => {
  const annotations = { 'path.fluxgate.dev/a': '$.spec.values.a', 'policy.fluxgate.dev/a': 'a:app:tag' };
  const refused = { ...annotations, 'path.fluxgate.dev/b': '$.spec.values.b', 'policy.fluxgate.dev/b': 'tenant:app' };
  const values = { a: '1', b: '1' };
  const { object: old } = await admit(helmRelease('a', 'b', { values }, annotations));
  const { object, severities } = await admit(helmRelease('a', 'b', { values, suspend: true }, refused), old);
  expect(severities).toEqual(['warn']);
  expect(object.spec.values).toEqual({ a: '7', b: '1' });
});

test('a write that only suspends passes, though a stamp changes the spec along with it', async () => {
  const expression = "request.userInfo.username == 'root' || !has(object.spec.suspend)";
  const customRules = [{ id: 'admins-suspend', kinds: ['HelmRelease'], expression }];
  const policy = await policyFrom(JSON.stringify({ customRules }), 'policy.yaml');
  const valuesFrom = [{ kind: 'ConfigMap', name: 'values' }];
  const pinned = (suspend) => helmRelease('a', 'b', { valuesFrom, suspend }, { 'fluxgate.dev/pin-values': 'true' });
  const user = { username: 'tenant', groups: [] };
  const request = { kind: 'HelmRelease', namespace: 'a', name: 'b', object: pinned(true), oldObject: pinned(), user };
  const source = configMap('a', 'values', { 'values.yaml': 'a: 1' });
  const { object, findings } = await review(request, policy, { cluster: viewOf(source) });
  expect(object.spec.valuesFrom).not.toEqual(valuesFrom);
  expect(findings).toMatchObject([{ rule: 'admins-suspend', severity: 'warn' }]);
});
