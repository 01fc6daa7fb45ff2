import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { backUp } from '../support/backup.js';
import { chartFiles, startFlux } from '../support/flux.js';
import { failingUpgrades } from '../support/gate.js';
import { installChart } from '../support/installation.js';
import {
  configMap,
  gitRepository,
  helmChart,
  helmRelease,
  imagePolicy,
  noteRenderers,
  pathOf,
} from '../support/objects.js';
import { untilPinning } from '../support/pinned.js';
import { eventually } from '../support/processes.js';

// SCENARIO_SEEDS=7,8 plays other scenarios. A seed fixes the steps, though not how they race with the controllers.
const SEEDS = (process.env.SCENARIO_SEEDS ?? '1,2').split(',').map(Number);
const STEPS = 50;
const FLAGS = ['--lease-duration', '3s', '--resync', '1s'];

const RELEASES = {
  plain: {},
  patched: { patched: true },
  pinned: { pinned: true, patched: true },
  imaged: { imaged: true, valuesFiles: true },
  everything: { pinned: true, patched: true, imaged: true, dependsOn: 'plain' },
};

const PINNED = Object.keys(RELEASES).filter((name) => RELEASES[name].pinned);

// Few words, so that a commit often reverts an earlier one.
const word = fc.constantFrom('red', 'green', 'blue');
const CHANGES = ['include', 'include', 'parent', 'note', 'values', 'hold', 'hold', 'image', 'suspend'];
const MISHAPS = ['fail', 'kill', 'uninstall', 'lose', 'restore'];
const ACTIONS = [...CHANGES, ...MISHAPS, 'start', 'start', 'start'];
const anyStep = fc.record({
  action: fc.constantFrom(...ACTIONS),
  name: fc.constantFrom(...Object.keys(RELEASES)),
  pinned: fc.constantFrom(...PINNED),
  word,
  coin: fc.boolean(),
  pauseMs: fc.integer({ min: 0, max: 1500 }),
});

let flux, chart, server;
beforeAll(async () => {
  flux = await startFlux();
  chart = await installChart(flux.plane);
  server = await chart.startReplica(FLAGS);
  await untilPinning(flux.plane);
});
afterAll(async () => {
  await chart?.stop();
  await flux?.stop();
});

/** What Git holds for one release. */
function manifests(namespace, name, { note, message, edit, refresh, suspend }) {
  const { patched, pinned, imaged, valuesFiles, dependsOn } = RELEASES[name];
  const annotations = {
    ...(pinned && { 'fluxgate.dev/pin-values': 'true', 'fluxgate.dev/refresh-values': `${refresh}` }),
    ...(imaged && { 'path.fluxgate.dev/app': '$.spec.values.tag', 'policy.fluxgate.dev/app': `${namespace}:app:tag` }),
  };
  const spec = {
    suspend,
    values: { tag: 'git' },
    valuesFrom: [{ kind: 'ConfigMap', name: `${name}-values`, optional: name === 'pinned' }],
    maxHistory: 0,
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
    [`${name}-values.yaml`]: configMap(namespace, `${name}-values`, {
      'values.yaml': JSON.stringify({ message, edit: pinned && edit }),
    }),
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
  for (const name of names) wanted[name] = { note: 'red', message: 'red', edit: 0, refresh: 0, suspend: false };
  const filesOf = (name) => manifests(namespace, name, wanted[name]);
  const fleet = await flux.fleet(namespace, Object.assign({}, ...names.map(filesOf)));
  const fail = await failingUpgrades(flux.plane, namespace);

  let commits = 0;
  let fluxgate = 'running';
  // Each edit of a pinned release's source has a number. These are the ones that it may run.
  const chosen = Object.fromEntries(PINNED.map((name) => [name, new Set([0])]));
  const asksForValues = new Set();

  /** Has Flux apply what Git holds. In an outage the opt-ins make that wait. */
  async function sync() {
    if (fluxgate === 'down') return;
    await flux.reconcile(gitRepository(namespace, 'fleet'));
    await flux.reconcile(fleet);
    for (const name of PINNED) {
      if (fluxgate === 'uninstalled' || asksForValues.delete(name)) chosen[name].add(wanted[name].edit);
    }
  }
  async function edit(name, change) {
    Object.assign(wanted[name], change);
    await flux.git.commit(`${namespace}-fleet`, { ...filesOf(name), README: `${(commits += 1)}` });
    await sync();
  }
  const snapshotOf = async (name) => {
    const [entry] = (await flux.objects.get(helmRelease(namespace, name))).spec.valuesFrom;
    return entry.name.includes('-fluxgate-') ? configMap(namespace, entry.name) : undefined;
  };
  const actions = {
    async include({ word }) {
      if (word !== wanted.greeting) await values.push({ greeting: word });
      wanted.greeting = word;
    },
    parent: () => charts.push({ 'app/README': `${(commits += 1)}` }),
    note({ name, word }) {
      if (word !== wanted[name].note) asksForValues.add(name);
      return edit(name, { note: word });
    },
    values({ name, word }) {
      asksForValues.add(name);
      return edit(name, { message: word, edit: wanted[name].edit + 1, refresh: wanted[name].refresh + 1 });
    },
    hold: ({ pinned, word }) => edit(pinned, { message: word, edit: wanted[pinned].edit + 1 }),
    suspend: ({ name }) => edit(name, { suspend: !wanted[name].suspend }),
    fail: ({ name }) => fail(name, 1),
    image({ word }) {
      wanted.tag = word;
      return publish(word);
    },
    async kill() {
      if (fluxgate !== 'running') return;
      await chart.stopReplica(server, 'SIGKILL');
      fluxgate = 'down';
    },
    async uninstall({ coin }) {
      if (fluxgate === 'uninstalled') return;
      await chart.uninstall();
      await untilPinning(flux.plane, false);
      fluxgate = 'uninstalled';
      await sync();
      if (coin) await flux.plane.kubectl(['delete', 'configmaps', '-n', namespace, '-l', 'fluxgate.dev/snapshot=true']);
    },
    async start() {
      if (fluxgate === 'running') return;
      if (fluxgate === 'uninstalled') await chart.installAgain();
      server = await chart.startReplica(FLAGS);
      await untilPinning(flux.plane);
      fluxgate = 'running';
      await sync();
    },
    async lose({ pinned }) {
      const snapshot = await snapshotOf(pinned);
      if (!snapshot) return;
      await flux.plane.request('DELETE', pathOf(snapshot));
      // Flux's own next look would come in an hour.
      await actions.parent();
    },
    async restore({ pinned, coin }) {
      await actions.start();
      const backup = await backUp(flux.plane, helmRelease(namespace, pinned));
      await backup.wipe();
      await backup.restore('sources', ...(coin ? ['snapshots', 'release'] : ['release', 'snapshots']));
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
      for (const name of PINNED) await actions.values({ name, word: wanted[name].message });
    },
    /** Each revision has values that its author chose, and none goes back to earlier ones unless Helm rolled back. */
    async expectChosenValues() {
      for (const name of PINNED) {
        const revisions = await flux.revisions(helmRelease(namespace, name));
        const edits = revisions.filter(({ isRollback }) => !isRollback).map(({ values }) => values.edit);
        const story = `${name} ran ${edits}, of ${[...chosen[name]]}`;
        expect(
          edits.filter((number) => !chosen[name].has(number)),
          story,
        ).toEqual([]);
        expect(edits, story).toEqual(edits.toSorted((one, other) => one - other));
      }
    },
    expectedOf: ({ metadata: { name } }) => ({
      greeting: wanted.greeting,
      message: wanted[name].message,
      tag: RELEASES[name].imaged ? wanted.tag : 'git',
      ...(RELEASES[name].patched && { note: wanted[name].note }),
    }),
  };
}

test.each(SEEDS)(
  'scenario %i runs only chosen values, and comes to rest with what Git says',
  { timeout: 900_000 },
  async (seed) => {
    const { actions, fleet, releases, sources, resumeAll, expectChosenValues, expectedOf } = await startWorld();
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
    await expectChosenValues();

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
    await expectChosenValues();
  },
);
