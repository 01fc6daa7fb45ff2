import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { chartFiles, startFlux } from '../support/flux.js';
import { failingUpgrades } from '../support/gate.js';
import { configMap, helmChart, helmRelease, imagePolicy, noteRenderers } from '../support/objects.js';
import { eventually } from '../support/processes.js';
import { installFluxgate } from '../support/webhooks.js';

// SCENARIO_SEEDS=7,8 plays other scenarios. A seed fixes the steps, though not how they race with the controllers.
const SEEDS = (process.env.SCENARIO_SEEDS ?? '1,2').split(',').map(Number);
const STEPS = 40;

const RELEASES = {
  plain: {},
  patched: { patched: true },
  pinned: { pinned: true, patched: true },
  imaged: { imaged: true, valuesFiles: true },
  everything: { pinned: true, patched: true, imaged: true, dependsOn: 'plain' },
};

// Few words, so that a commit often reverts an earlier one.
const word = fc.constantFrom('red', 'green', 'blue');
const ACTIONS = ['include', 'include', 'parent', 'note', 'values', 'image', 'fail', 'suspend', 'kill', 'start'];
const anyStep = fc.record({
  action: fc.constantFrom(...ACTIONS),
  name: fc.constantFrom(...Object.keys(RELEASES)),
  word,
  pauseMs: fc.integer({ min: 0, max: 1500 }),
});

let flux, server;
beforeAll(async () => {
  flux = await startFlux();
  server = await installFluxgate(flux.plane, ['--lease-duration', '3s', '--resync', '1s']);
});
afterAll(async () => {
  await server?.stop();
  await flux?.stop();
});

/** What Git holds for one release. */
function manifests(namespace, name, { note, message, suspend }) {
  const { patched, pinned, imaged, valuesFiles, dependsOn } = RELEASES[name];
  const annotations = {
    ...(pinned && { 'fluxgate.dev/pin-values': 'true', 'fluxgate.dev/refresh-values': message }),
    ...(imaged && { 'path.fluxgate.dev/app': '$.spec.values.tag', 'policy.fluxgate.dev/app': `${namespace}:app:tag` }),
  };
  const spec = {
    suspend,
    values: { tag: 'git' },
    valuesFrom: [{ kind: 'ConfigMap', name: `${name}-values` }],
    // Flux reads an unpinned ConfigMap again at this interval.
    interval: pinned ? '1h' : '10s',
    upgrade: { remediation: { retries: -1, remediateLastFailure: true } },
    postRenderers: patched ? noteRenderers(note) : undefined,
    dependsOn: dependsOn && [{ name: dependsOn }],
  };
  const release = helmRelease(namespace, name, spec, annotations);
  if (valuesFiles) release.spec.chart.spec.valuesFiles = ['app/values.yaml'];
  return {
    [`${name}.yaml`]: release,
    [`${name}-values.yaml`]: configMap(namespace, `${name}-values`, { 'values.yaml': `message: ${message}` }),
  };
}

async function startWorld() {
  const namespace = await flux.plane.namespace();
  const values = await flux.repository(namespace, 'values', { greeting: 'red' });
  const files = chartFiles();
  files['app/templates/configmap.yaml'] += '\n  tag: {{ .Values.tag | quote }}';
  const include = [{ repository: { name: 'values' }, toPath: 'app/shared' }];
  const charts = await flux.repository(namespace, 'charts', files, { include });
  const policy = await flux.objects.apply(imagePolicy(namespace, 'app'));
  const publish = (tag) => flux.objects.setStatus(policy, { latestRef: { name: 'example.com/app', tag } });
  await publish('red');

  const names = Object.keys(RELEASES);
  const wanted = { greeting: 'red', tag: 'red' };
  for (const name of names) wanted[name] = { note: 'red', message: 'red', suspend: false };
  const filesOf = (name) => manifests(namespace, name, wanted[name]);
  const fleet = await flux.fleet(namespace, Object.assign({}, ...names.map(filesOf)));
  const fail = await failingUpgrades(flux.plane, namespace);

  let commits = 0;
  let running = true;
  const edit = (name, change) => {
    Object.assign(wanted[name], change);
    return fleet.push({ ...filesOf(name), README: `${(commits += 1)}` });
  };
  const actions = {
    async include({ word }) {
      if (word !== wanted.greeting) await values.push({ greeting: word });
      wanted.greeting = word;
    },
    parent: () => charts.push({ 'app/README': `${(commits += 1)}` }),
    note: ({ name, word }) => edit(name, { note: word }),
    values: ({ name, word }) => edit(name, { message: word }),
    suspend: ({ name }) => edit(name, { suspend: !wanted[name].suspend }),
    fail: ({ name }) => fail(name, 1),
    image({ word }) {
      wanted.tag = word;
      return publish(word);
    },
    async kill() {
      await server.process.stop('SIGKILL');
      running = false;
    },
    async start() {
      if (!running) await server.restart();
      running = true;
    },
  };
  return {
    actions,
    fleet,
    releases: names.map((name) => helmRelease(namespace, name)),
    sources: [values, charts, ...names.map((name) => helmChart(namespace, `${namespace}-${name}`))],
    async resumeAll() {
      await actions.start();
      for (const name of names) if (wanted[name].suspend) await actions.suspend({ name });
    },
    expectedOf: ({ metadata: { name } }) => ({
      greeting: wanted.greeting,
      message: wanted[name].message,
      tag: RELEASES[name].imaged ? wanted.tag : 'git',
      ...(RELEASES[name].patched && { note: wanted[name].note }),
    }),
  };
}

test.each(SEEDS)('scenario %i comes to rest with what Git says', { timeout: 600_000 }, async (seed) => {
  const { actions, fleet, releases, sources, resumeAll, expectedOf } = await startWorld();
  const expectAtRest = async () => {
    for (const release of releases) {
      const live = await flux.objects.get(release);
      const story = JSON.stringify({ annotations: live.metadata.annotations, status: live.status });
      expect(await flux.deployed(release), story).toEqual(expectedOf(release));
      expect(
        Object.keys(live.metadata.annotations).filter((key) => key.includes('/upgrade-')),
        story,
      ).toEqual([]);
      expect(flux.condition(live, 'Ready').status, story).toBe('True');
    }
  };
  await eventually(expectAtRest);

  for (const step of fc.sample(anyStep, { seed, numRuns: STEPS, unbiased: true })) {
    await actions[step.action](step);
    await sleep(step.pauseMs);
  }
  await resumeAll();

  // A change that is undone looks deployed while its upgrades are still on their way, so rest must last.
  const written = async () => {
    const objects = await Promise.all([...releases, ...sources].map(flux.objects.get));
    return {
      objects: objects.map(({ metadata }) => [metadata.name, metadata.generation, metadata.annotations]),
      histories: await Promise.all(releases.map(async (release) => (await flux.history(release)).at(-1).version)),
      writes: await server.metric('fluxgate_reconciler_writes_total'),
    };
  };
  await eventually(async () => {
    expect(await server.metric('fluxgate_leader')).toBe(1);
    await expectAtRest();
    const before = await written();
    await sleep(5000);
    expect(await written()).toEqual(before);
  }, 180_000);

  const before = await written();
  await flux.expectNoDrift(fleet);
  expect(await written()).toEqual(before);
  await expectAtRest();
});
