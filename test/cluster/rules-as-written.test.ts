import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { installChart } from '../support/installation.js';
import { configMap, helmChart, helmRelease, imagePolicy, objectsIn } from '../support/objects.js';
import { PIN, untilPinning } from '../support/pinned.js';
import { eventually } from '../support/processes.js';

const rule = (id, expression) => ({ id, kinds: ['HelmRelease'], expression, message: id });
const entries = '(has(object.spec.valuesFrom) ? object.spec.valuesFrom : [])';
const customRules = [
  rule('no-root', `${entries}.all(entry, entry.name != 'db-root')`),
  rule('listed', `${entries}.all(entry, entry.kind != 'ConfigMap' || entry.name == 'values')`),
  rule('only-optional', `${entries}.all(entry, !has(entry.optional) || entry.optional)`),
  rule('no-latest', "!has(object.spec.values) || object.spec.values.tag != 'latest'"),
  { ...rule('not-fluxgate', "!request.userInfo.username.endsWith(':fluxgate')"), kinds: ['HelmChart'] },
];

let plane, chart, objects;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  const exemptions = [{ namespaces: ['default'], rules: ['listed'] }];
  chart = await installChart(plane, { policy: { pinValues: { secrets: true }, customRules, exemptions } });
  await chart.startReplica();
  await untilPinning(plane);
});
afterAll(async () => {
  await chart?.stop();
  await plane?.stop();
});

async function tenant() {
  const namespace = await plane.namespace();
  await objects.apply(configMap(namespace, 'values', { 'values.yaml': 'a: 1' }));
  await objects.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: 'db-root' } });
  return { namespace, release: (spec, annotations = PIN) => helmRelease(namespace, 'app', spec, annotations) };
}
const from = (kind, name, optional) => ({ valuesFrom: [{ kind, name, optional }] });

test("pinning hides no source from a rule, nor does a snapshot's name or a forged state", async () => {
  const { release } = await tenant();
  const forged = { pins: [{ kind: 'Secret', source: 'harmless', snapshot: 'db-root' }] };
  for (const manifest of [
    release(from('Secret', 'db-root')),
    release(from('Secret', 'db-root-fluxgate-0123456789abcdef'), {}),
    release(from('Secret', 'db-root'), { ...PIN, 'fluxgate.dev/pinned-values': JSON.stringify(forged) }),
  ])
    await expect(objects.apply(manifest)).rejects.toThrow(/no-root/);
});

test('a pinned release passes the rules that its manifest passes', async () => {
  const { namespace, release } = await tenant();
  const manifest = (spec) => release({ ...from('ConfigMap', 'values', true), ...spec });
  await objects.apply(manifest());
  await objects.apply(configMap(namespace, 'values', { 'values.yaml': 'a: 2' }));
  const edit = await plane.tryKubectl(
    ['apply', '--server-side', '--force-conflicts', '-f-'],
    manifest({ timeout: '1m' }),
  );
  expect(edit).toMatchObject({ status: 0, stderr: '' });
});

test("a rule judges both the tag that an ImagePolicy replaces and the policy's own", async () => {
  const { namespace, release } = await tenant();
  const policy = await objects.apply(imagePolicy(namespace, 'app'));
  const publish = (tag) => objects.setStatus(policy, { latestRef: { name: 'app', tag } });
  const follows = { 'path.fluxgate.dev/a': '$.spec.values.tag', 'policy.fluxgate.dev/a': `${namespace}:app:tag` };
  const apply = (tag) => objects.apply(release({ values: { tag } }, follows));

  await publish('latest');
  await expect(apply('1')).rejects.toThrow(/no-latest/);
  await publish('2');
  await expect(apply('latest')).rejects.toThrow(/no-latest/);
  expect((await apply('1')).spec.values.tag).toBe('2');
  await expect(apply('latest')).rejects.toThrow(/no-latest/);
  await objects.apply(release({ values: { tag: 'latest' }, suspend: true }, follows), '&dryRun=All');
  await publish('3');
  await eventually(async () => expect((await apply('1')).spec.values.tag).toBe('3'));
});

test("the label on a pinned release's chart is no edit", async () => {
  const { namespace, release } = await tenant();
  const helmChartOf = await objects.apply(helmChart(namespace, `${namespace}-app`));
  await objects.apply(release(from('ConfigMap', 'values', true)));
  await eventually(async () =>
    expect((await objects.get(helmChartOf)).metadata.labels).toHaveProperty(['fluxgate.dev/pinned-chart']),
  );
});
