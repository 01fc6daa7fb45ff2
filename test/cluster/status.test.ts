import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { CLI } from '../support/fluxgate.js';
import { installChart, NAMESPACE } from '../support/installation.js';
import {
  chartTemplate,
  configMap,
  gitRepository,
  helmRelease,
  imagePolicy,
  noteRenderers,
  objectsIn,
} from '../support/objects.js';
import { PIN } from '../support/pinned.js';
import { conditions, INCLUDE_DIGEST, playedFlux } from '../support/played-flux.js';
import { eventually, freePort, mustRun, run, startProcess, until } from '../support/processes.js';

let plane, objects, flux, installation;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  flux = playedFlux(plane);
});
afterAll(async () => {
  await installation?.stop();
  await plane?.stop();
});

const fluxgate = (args, kubeconfig = plane.kubeconfig) =>
  run(process.execPath, [CLI, ...args, '--kubeconfig', kubeconfig]);
async function json(args, kubeconfig) {
  const { status, stdout, stderr } = await fluxgate([...args, '-o', 'json'], kubeconfig);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout);
}
const statesIn = ({ releases }) => releases.map(({ name, state }) => `${name} ${state}`);
const fromRepository = { chart: chartTemplate({ reconcileStrategy: 'ChartVersion' }) };

async function deployed(namespace, name, spec, annotations) {
  const release = helmRelease(namespace, name, { ...fromRepository, ...spec }, annotations);
  await objects.apply(release);
  await flux.release(release, 1);
  return release;
}

test('says that fluxgate is not installed, and that a cluster does not answer', async () => {
  expect((await fluxgate(['status'])).stdout).toMatch(/no releases.*fluxgate is not installed/s);
  const nowhere = plane.kubeconfigFor({ token: 'a' }, { server: `https://127.0.0.1:${await freePort()}` });
  expect(await fluxgate(['status'], nowhere)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot read the cluster'),
  });
});

let stale;
const explainStale = () => json(['explain', 'app', '-n', stale.namespace]);

test('a chart that is older than its source may be stale', async () => {
  stale = await flux.chain(await plane.namespace());
  await objects.setStatus(stale.chart, { artifact: { lastUpdateTime: '2020-01-01T00:00:00Z' } });
  expect(await explainStale()).toMatchObject({ state: 'chart-stale', next: [expect.stringContaining('rebuild=1')] });
});

describe('with the chart installed', () => {
  let namespace, tenant;
  beforeAll(async () => {
    installation = await installChart(plane);
    await installation.helm({
      policy: { pinValues: { secrets: true } },
      statusReaders: [{ kind: 'User', name: 'trusted' }],
    });
    await installation.startReplica();
    await flux.untilWatched();

    namespace = await plane.namespace();
    const secret = (text) => ({ ...configMap(namespace, 'login', { 'values.yaml': btoa(text) }), kind: 'Secret' });
    await objects.apply(configMap(namespace, 'values', { 'values.yaml': 'size: small' }));
    await objects.apply(secret('password: first-word'));
    const valuesFrom = [
      { kind: 'ConfigMap', name: 'values' },
      { kind: 'Secret', name: 'login' },
    ];
    await deployed(namespace, 'held', { valuesFrom }, PIN);
    await objects.apply(configMap(namespace, 'values', { 'values.yaml': 'size: large' }));
    await objects.apply(secret('password: second-word'));

    await objects.apply(imagePolicy(namespace, 'app'));
    await objects.setStatus(imagePolicy(namespace, 'app'), { latestRef: { name: 'app', tag: 'v7' } });
    const automated = { 'path.fluxgate.dev/a': '$.spec.values.tag', 'policy.fluxgate.dev/a': `${namespace}:app:tag` };
    await deployed(namespace, 'fine', { values: { tag: 'v1' } }, automated);
    await deployed(namespace, 'off', { suspend: true }, { 'fluxgate.dev/pin-value': 'true' });
    await objects.patch(await deployed(namespace, 'owed'), { spec: { postRenderers: noteRenderers('a') } });
    await objects.setStatus(await deployed(namespace, 'broken'), { conditions: conditions('False', 'UpgradeFailed') });
    const dependsOn = [{ name: 'app', namespace: (await flux.chain(await plane.namespace())).namespace }];
    await objects.apply(helmRelease(namespace, 'new', { ...fromRepository, dependsOn }));

    const resources = 'helmreleases,helmcharts,gitrepositories,kustomizations,configmaps';
    await plane.kubectl(['-n', namespace, 'create', 'role', 'tenant', '--verb=get,list', `--resource=${resources}`]);
    await plane.kubectl([
      '-n',
      namespace,
      'create',
      'rolebinding',
      'tenant',
      '--role=tenant',
      '--user=tenant',
      '--user=trusted',
    ]);
    tenant = (name = 'tenant') => plane.kubeconfigFor({ token: plane.token, as: name }, { namespace });
  });

  const STATES = [
    'broken failing',
    'held values-held',
    'owed upgrade-owed',
    'new waiting',
    'off suspended',
    'fine current',
  ];

  test('the doubt about that chart lasts beyond its first stamp, until it is built again', async () => {
    await flux.untilMoved(stale.chart, INCLUDE_DIGEST);
    expect((await explainStale()).state).toBe('chart-stale');
    await flux.build(stale.chart);
    expect((await explainStale()).state).toBe('current');
  });

  test('status gives each state its reason, the pressing ones first, and then the findings', async () => {
    const status = await json(['status', '-n', namespace]);
    expect(statesIn(status)).toEqual(STATES);
    expect(status.releases[2].reason).toMatch(/Flux has yet to see the request.*its post-renderers changed/);
    // A dependency in another namespace is out of sight, not missing.
    expect(status.findings).toMatchObject([{ name: 'off', rule: 'annotation-unknown' }]);
    expect(status).toMatchObject({ fluxgate: { state: 'running' }, unreadable: [] });
    expect((await fluxgate(['status'])).stdout).toMatch(
      /^NAMESPACE +NAME +STATE +REASON\n\S+ +broken +failing +Flux reports UpgradeFailed\n/,
    );
  });

  test("explain names the held keys, a ConfigMap's values on request, and a Secret's never", async () => {
    const explain = async (...flags) => (await fluxgate(['explain', 'held', '-n', namespace, ...flags])).stdout;
    expect(await explain()).toMatch(
      /ConfigMap values, key values.yaml\n.* size changed\n.*Secret login.*\n.* password changed\n/,
    );
    expect(await explain('--show-values')).toContain('size changed: "small" to "large"');
    expect(await explain('-o', 'json')).not.toMatch(/small|large/);
    for (const output of ['text', 'json']) {
      expect(await explain('--show-values', '-o', output)).not.toMatch(/-word|cGFzc3dvcmQ/);
    }
  });

  test("explain gives an automated field's live value and policy", async () => {
    expect((await json(['explain', 'fine', '-n', namespace])).fields).toEqual([
      { field: 'spec.values.tag', value: 'v7', policy: `${namespace}:app:tag`, latest: 'v7' },
    ]);
  });

  test('a tenant who may only read gets the same states, and is told what was out of reach', async () => {
    const status = await json(['status'], tenant());
    expect(statesIn(status)).toEqual(STATES);
    expect(status.findings).toHaveLength(1);
    expect(status).toMatchObject({ namespace, fluxgate: { state: 'unknown' } });
    expect(status.unreadable).toContain(`you may not get secrets in namespace ${namespace}`);
    expect(status.releases.at(-1).reason).toContain('you may not get imagepolicies');
    expect((await json(['explain', 'held'], tenant())).heldValues).toMatchObject([{ kind: 'ConfigMap' }]);
    expect((await json(['status'], tenant('trusted'))).fluxgate.state).toBe('running');
    expect(await fluxgate(['status', '-n', NAMESPACE], tenant())).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('you may not list helmreleases'),
    });
  });

  test('a wrong name, kind or namespace gets what is near', async () => {
    await objects.apply(gitRepository(namespace, 'repo'));
    const refusal = async (...args) => (await fluxgate(args)).stderr;
    expect(await refusal('explain', 'brokn', '-n', namespace)).toContain(`-n ${namespace} helmrelease/broken`);
    expect(await refusal('explain', 'broken')).toContain(`-n ${namespace} helmrelease/broken`);
    expect(await refusal('explain', 'repo', '-n', namespace)).toContain('gitrepository/repo');
    expect(await refusal('status', '-n', 'defualt')).toContain('did you mean "default"?');
  });

  test("bash completes a release's name", async () => {
    const command = join(plane.dir, 'fluxgate');
    writeFileSync(command, `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`);
    chmodSync(command, 0o755);
    const script = `eval "$("$0" completion bash)"; COMP_WORDS=("$0" explain --namespace = "$1" o); COMP_CWORD=5; _fluxgate; echo "\${COMPREPLY[@]}"`;
    expect(await mustRun('bash', ['-c', script, command, namespace], { env: plane.env })).toBe('off owed\n');
  });

  test('the suggested command takes the held values, and --watch shows it', async () => {
    const watch = startProcess(process.execPath, [CLI, 'status', '-n', namespace, '--watch'], { env: plane.env });
    await watch.waitFor('the table', () => watch.output().includes('values-held'));
    const [command] = (await json(['explain', 'held', '-n', namespace])).next;
    await plane.kubectl(command.replace('"$(date +%s)"', '1').split(' ').slice(1));
    await flux.release(helmRelease(namespace, 'held'), 2);
    await watch.waitFor('the change', () => /held +current +revision 2/.test(watch.output()));
    await watch.stop();
    expect(watch.output().match(/ broken +failing/g)).toHaveLength(1);
  });

  test('an included commit is followed down the chain, also while fluxgate is not answering', async () => {
    const { namespace, values, charts, chart, release } = await flux.chain(await plane.namespace());
    await flux.untilMoved(release, INCLUDE_DIGEST);
    await installation.stopReplicas();
    const { revision } = (await flux.fetch(values, 'second')).status.artifact;
    const explain = (target = 'app') => json(['explain', target, '-n', namespace]);
    const naming = expect.stringContaining(`values at ${revision}`);

    expect(await explain()).toMatchObject({
      state: 'chart-stale',
      reason: naming,
      fluxgate: { state: 'not-answering' },
    });
    await flux.fetch(charts, 'first');
    expect(await explain()).toMatchObject({ state: 'chart-stale', reason: naming });

    await installation.startReplica();
    await until('the rebuild', async () => (await objects.get(chart)).metadata.generation === 2);
    await flux.build(chart);
    await eventually(async () =>
      expect(await objects.eventsOf(release, 'UpgradeRequested')).toMatchObject([{ message: naming }]),
    );
    expect(await explain()).toMatchObject({ state: 'upgrade-owed', reason: naming });

    await flux.release(release, 2);
    const story = await explain();
    expect(story.state).toBe('current');
    expect(story.sources).toMatchObject([
      { kind: 'HelmChart', sources: [{ name: 'charts', sources: [{ name: 'values', revision }] }] },
    ]);
    expect((await explain('gitrepo/values')).usedBy).toMatchObject([{ name: 'charts' }]);
  });
});
