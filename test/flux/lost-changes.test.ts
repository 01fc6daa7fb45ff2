import { afterAll, beforeAll, expect, test } from 'vitest';
import { chartFiles, startFlux } from '../support/flux.js';
import { CLI } from '../support/fluxgate.js';
import { failingUpgrades } from '../support/gate.js';
import { installChart } from '../support/installation.js';
import { annotation, configMap, helmChart, helmRelease, noteRenderers } from '../support/objects.js';
import { eventually, mustRun, until } from '../support/processes.js';
import { crdsWithStrategy } from '../support/strategy-crds.js';

// Each change is stored in one outage of the installed chart, and Flux then reports the release as ready without it.

let flux, installation;
beforeAll(async () => {
  flux = await startFlux({ crds: await crdsWithStrategy() });
  installation = await installChart(flux.plane);
});
afterAll(async () => {
  await installation?.stop();
  await flux?.stop();
});

// The render fails for as long as the ConfigMap `broken` exists.
const FRAGILE = {
  'app/templates/check.yaml':
    '{{ if lookup "v1" "ConfigMap" .Release.Namespace "broken" }}{{ fail "broken" }}{{ end }}',
};
const ROLLING_BACK = { upgrade: { remediation: { retries: 2 } } };

async function install(spec = {}) {
  const namespace = await flux.plane.namespace();
  await flux.repository(namespace, 'charts', chartFiles(FRAGILE));
  const release = helmRelease(namespace, 'app', spec);
  await flux.objects.apply(release);
  await flux.ready(release);
  const edit = (change) => flux.objects.patch(release, { spec: change }).then(() => flux.ready(release));
  async function editWhileBroken(change) {
    await flux.objects.apply(configMap(namespace, 'broken', {}));
    await edit(change);
    await flux.objects.remove(configMap(namespace, 'broken'));
  }
  return { ...release, namespace, edit, editWhileBroken };
}

const noting = (note) => ({ postRenderers: noteRenderers(note) });

/** Each sets a release up, and returns what to do in the outage and how the release must end. */
const CASES = {
  async 'a first post-renderer that was rolled back'() {
    const release = await install(ROLLING_BACK);
    (await failingUpgrades(flux.plane, release.namespace))('app', 1);
    return { release, change: () => release.edit(noting('new')), revisions: [3, 4], data: { note: 'new' } };
  },
  async 'a post-renderer edit whose render failed'() {
    const release = await install(noting('old'));
    return { release, change: () => release.editWhileBroken(noting('new')), revisions: [1, 2], data: { note: 'new' } };
  },
  async 'a first post-renderer whose render failed, after another upgrade'() {
    const release = await install();
    async function change() {
      await release.edit({ values: { message: 'other' } });
      await release.editWhileBroken(noting('new'));
    }
    return { release, change, revisions: [2, 3], data: { note: 'new', message: 'other' } };
  },
  async 'a failed render whose count of failures a later edit has reset'() {
    const release = await install(noting('old'));
    const deployedAt = Date.parse((await flux.objects.get(release)).status.history[0].lastDeployed);
    async function change() {
      await until('the install to be some time ago', () => Date.now() > deployedAt + 15_000);
      await release.editWhileBroken(noting('new'));
      expect((await release.edit({ interval: '2h' })).status.failures).toBeUndefined();
    }
    return { release, change, revisions: [1, 2], data: { note: 'new' } };
  },
  async 'a first postRenderStrategy'() {
    const release = await install();
    return { release, change: () => release.edit({ postRenderStrategy: 'nohooks' }), revisions: [1, 2], data: {} };
  },
  async 'a first postRenderStrategy beside post-renderers'() {
    const release = await install(noting('old'));
    return { release, change: () => release.edit({ postRenderStrategy: 'nohooks' }), revisions: [1, 2], data: {} };
  },
  async 'an include that was changed, rebuilt by a chart edit, and reverted'() {
    const { release, editChart, greet } = await installIncluding();
    async function change() {
      await greet('two');
      await editChart({ valuesFiles: ['app/values.yaml'] });
      await eventually(async () => expect(await flux.deployed(release)).toMatchObject({ greeting: 'two' }));
      await greet('one');
    }
    return { release, change, revisions: [2, 3], data: { greeting: 'one' } };
  },
  async 'the same, with a second chart edit that Flux does not upgrade for'() {
    const { release, editChart, greet } = await installIncluding();
    async function change() {
      await greet('two');
      await editChart({ interval: '2h' });
      await flux.objects.patch(release, { spec: { values: { message: 'other' } } });
      await eventually(async () => expect(await flux.deployed(release)).toMatchObject({ greeting: 'two' }));
      const { artifact } = (await greet('one')).status;
      await until('the next second', () => Date.now() > Date.parse(artifact.lastUpdateTime) + 1000);
      await editChart({ interval: '3h' });
    }
    return { release, change, revisions: [2, 3], data: { greeting: 'one' } };
  },
};

/** These must cost no upgrade beyond Flux's own. */
const CONTROLS = {
  async 'a first post-renderer that Flux deployed'() {
    const release = await install();
    return { release, change: () => release.edit(noting('new')), revisions: [2, 2], data: { note: 'new' } };
  },
  async 'a post-renderer edit that Flux deployed, and a later edit'() {
    const release = await install(noting('old'));
    const change = () => release.edit(noting('new')).then(() => release.edit({ interval: '2h' }));
    return { release, change, revisions: [2, 2], data: { note: 'new' } };
  },
  async 'an include that was changed and reverted'() {
    const { release, greet } = await installIncluding();
    return { release, change: () => greet('two').then(() => greet('one')), revisions: [1, 1], data: {} };
  },
  async 'a chart edit'() {
    const { release, editChart } = await installIncluding();
    return { release, change: () => editChart({ interval: '2h' }), revisions: [1, 1], data: {} };
  },
};

async function installIncluding() {
  const namespace = await flux.plane.namespace();
  const values = await flux.repository(namespace, 'values', { greeting: 'one' });
  const include = [{ repository: { name: 'values' }, toPath: 'app/shared' }];
  const charts = await flux.repository(namespace, 'charts', chartFiles(), { include });
  const chart = helmChart(namespace, 'app');
  const release = helmRelease(namespace, 'app', { chart: undefined, chartRef: { kind: 'HelmChart', name: 'app' } });
  for (const object of [chart, release]) await flux.objects.apply(object).then(() => flux.ready(object));
  return {
    release,
    editChart: (spec) => flux.objects.patch(chart, { spec }).then(() => flux.ready(chart)),
    greet: (greeting) => values.push({ greeting }).then(() => flux.reconcile(charts)),
  };
}

const ALL = { ...CASES, ...CONTROLS };
const outcomes = {};

async function stateOf({ metadata }) {
  const args = [CLI, 'status', '-n', metadata.namespace, '-ojson'];
  return JSON.parse(await mustRun(process.execPath, args, { env: flux.plane.env })).releases[0].state;
}

beforeAll(async () => {
  // The releases are older than the install, so only the leader can have seen them.
  const made = await Promise.all(Object.entries(ALL).map(async ([name, setUp]) => (outcomes[name] = await setUp())));
  const replica = await installation.startReplica(['--resync', '1s']);
  for (const { release } of made.filter(({ release }) => release.spec.chartRef)) {
    await flux.untilObject(release, 'stamped', (live) => annotation(live, 'fluxgate.dev/built-from'));
  }
  await replica.passes(3);
  await installation.stopReplicas();

  await Promise.all(made.map(({ change }) => change()));
  for (const outcome of made) {
    await flux.ready(outcome.release);
    outcome.inOutage = {
      revision: (await flux.history(outcome.release)).length,
      state: await stateOf(outcome.release),
    };
  }
  await (await installation.startReplica(['--resync', '1s'])).passes();
});

test.concurrent.each(Object.keys(ALL))('after an outage: %s', async (name) => {
  const { release, revisions, data, inOutage } = outcomes[name];
  const [before, after] = revisions;
  expect(inOutage.revision).toBe(before);
  expect(inOutage.state === 'current').toBe(before === after);
  await eventually(async () => expect(await flux.history(release)).toHaveLength(after));
  await flux.expectSettled(release, after, data);
  expect(installation.forbidden()).toEqual([]);
});
