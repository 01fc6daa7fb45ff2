import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { isApplied } from '../../src/model/applied.js';
import { allObjectsOf } from '../../src/model/build.js';
import { fieldChanges } from '../../src/syntax/field-changes.js';
import { edit, planIn } from '../support/changes.js';
import { startChartServer } from '../support/chart-server.js';
import { crdsWithIgnore, startFlux } from '../support/flux.js';
import { chartOf, edited, GENES, generatedFleet, PLAIN, seriesOf } from '../support/generated-fleet.js';
import { startRegistry } from '../support/registry.js';
import { buildRepository } from '../support/repository.js';
import { actionsBetween, fluxObjectsIn, revisionsIn, settle } from '../support/settling.js';
import { installFluxgate } from '../support/webhooks.js';

// `build` must equal what the real controllers apply, and `diff` what they then do about the next commit.

// FLEET_SEEDS=7,8 plays other repositories, or a failed one again.
const SEEDS = (process.env.FLEET_SEEDS ?? '1,2,3,4,5,6,7,8').split(',').map(Number);
const COMMITS = 3;
const FLAGS = { fluxVersion: '2.9', offline: false };
const KINDS = { ConfigMap: 'api/v1/namespaces/NS/configmaps', Deployment: 'apis/apps/v1/namespaces/NS/deployments' };

let flux, server, http, registry;
beforeAll(async () => {
  const crds = await crdsWithIgnore();
  [flux, http, registry] = await Promise.all([startFlux({ crds }), startChartServer(), startRegistry()]);
  server = await installFluxgate(flux.plane);
  for (const [at, version] of GENES.wanted.entries()) {
    const files = chartOf({ version, template: GENES.template[at], default: GENES.default[at] });
    await Promise.all([http.publish(files), registry.push('charts', files)]);
  }
});
afterAll(async () => {
  await server?.stop();
  await Promise.all([flux, http, registry].map((one) => one?.stop()));
});

/** Without what the API server adds. */
function asApplied({ metadata: { labels, annotations }, data, spec }) {
  const containers = spec?.template.spec.containers.map(({ name, image }) => ({ name, image }));
  const workload = spec && { replicas: spec.replicas, template: { spec: { containers } } };
  return JSON.parse(JSON.stringify({ metadata: { labels, annotations }, data, spec: workload }));
}

/** What Flux and Helm have applied, by `KIND NAME`. */
async function liveIn(namespace) {
  const live = {};
  for (const [kind, path] of Object.entries(KINDS)) {
    for (const object of (await flux.plane.api('GET', `/${path.replace('NS', namespace)}`)).items) {
      const isOwned = Object.keys(object.metadata.labels ?? {}).some((key) => key.endsWith('.toolkit.fluxcd.io/name'));
      if (isOwned) live[`${kind} ${object.metadata.name}`] = { uid: object.metadata.uid, value: asApplied(object) };
    }
  }
  return live;
}

/** A Secret's data is masked in a diff, so a word of it counts as any other. */
const masked = (value) => JSON.stringify(value)?.replace(/hidden-\w+|\*\*\*(?:-\*\*\*)?/g, '***');
const describeFields = (fields) => fields.map(({ name, field, after }) => `${name ?? field} = ${masked(after)}`).sort();

function happenedTo(before, after) {
  const lines = Object.keys({ ...before, ...after }).flatMap((id) => {
    const [old, live] = [before[id], after[id]];
    if (!old || !live) return `${id} ${live ? 'added' : 'removed'}`;
    const fields = describeFields(fieldChanges(old.value, live.value)).map((field) => `${id} ${field}`);
    return old.uid === live.uid ? fields : [`${id} recreated`, ...fields];
  });
  return lines.sort();
}

function predictedFor(objects) {
  const real = objects.filter(({ kind, fate }) => kind in KINDS && fate !== 'waits' && fate !== 'left');
  const lines = real.flatMap(({ kind, name, change, fate, fields }) => {
    const id = `${kind} ${name}`;
    if (change !== 'changed') return `${id} ${change}`;
    return [
      ...(fate === 'recreated' ? [`${id} recreated`] : []),
      ...describeFields(fields).map((field) => `${id} ${field}`),
    ];
  });
  return lines.sort();
}

/** One commit may reach a release in several steps, and each may upgrade it. */
function helmActions(actions) {
  const own = new Set(actions.filter((action) => ['install', 'upgrade', 'uninstall', 'failure'].includes(action)));
  if (own.has('install') || own.has('uninstall')) own.delete('upgrade');
  return [...own].sort();
}

function actionsOn(before, after) {
  const names = [...new Set([...before, ...after].map(({ name }) => name))];
  const of = (revisions, name) => revisions.filter((revision) => revision.name === name);
  return helmActions(names.flatMap((name) => actionsBetween(of(before, name), of(after, name))));
}

/** Plays the commits while the cluster runs the last one whole, which `diff` takes for granted. Gives the last plan. */
async function play(first, commits) {
  const namespace = await flux.plane.namespace();
  const urls = { git: flux.git.urlOf(namespace), http: http.url, oci: registry.urlOf('charts/app') };
  await flux.git.commit(namespace, { 'README.md': '' });
  const root = (await flux.git.git(namespace, ['rev-parse', '--show-toplevel'])).trim();
  let files = {};
  const write = (state) => {
    const gone = Object.fromEntries(Object.keys(files).map((path) => [path, null]));
    files = generatedFleet(namespace, state, urls);
    edit(root, { ...gone, ...files });
  };
  const commit = () =>
    flux.git
      .git(namespace, ['add', '-A'])
      .then(() => flux.git.git(namespace, ['commit', '--allow-empty', '-qm', 'Change']));
  const conditions = async () => {
    const kinds = ['kustomize/v1/kustomizations', 'helm/v2/helmreleases'];
    const objects = (await Promise.all(kinds.map((kind) => fluxObjectsIn(flux, namespace, kind)))).flat();
    const unready = objects.filter((object) => flux.condition(object, 'Ready')?.status !== 'True');
    return unready.map((object) => `${object.metadata.name}: ${flux.condition(object, 'Ready')?.message}`);
  };
  const look = async () => {
    const unready = await conditions();
    const isBusy = unready.some((line) => /latest generation|in progress|Running/.test(line));
    return [await liveIn(namespace), unready, isBusy && Date.now()];
  };
  const expectBuild = async (context) => {
    const built = allObjectsOf(await buildRepository(root, FLAGS)).filter(
      (one) => isApplied(one) && one.value.kind in KINDS,
    );
    const live = Object.entries(await liveIn(namespace)).map(([id, { value }]) => [id, value]);
    const expected = built.map(({ value }) => [`${value.kind} ${value.metadata.name}`, asApplied(value)]);
    expect(Object.fromEntries(expected), `build, ${context} ${await conditions()}`).toEqual(Object.fromEntries(live));
  };

  let state = first;
  write(state);
  await commit();
  for (const object of files['clusters/prod/all.yaml'].slice(0, 2)) await flux.objects.apply(object);
  await settle(flux, namespace, { look, calm: 1 });
  await expectBuild(JSON.stringify(state));

  let plan;
  for (const edits of commits) {
    const next = edited(state, edits);
    const context = JSON.stringify({ state, edits: fieldChanges(state, next).map(({ name, after }) => [name, after]) });
    const [before, revisions] = [await liveIn(namespace), await revisionsIn(flux, namespace)];
    write(next);
    // A commit with no edit is one too.
    edit(root, { 'commit.txt': context });
    plan = await planIn(root, FLAGS);
    await commit();
    await settle(flux, namespace, { look, calm: 1 });

    const predicted = {
      objects: predictedFor(plan.objects),
      helm: helmActions(plan.releases.map(({ action }) => action)),
    };
    const happened = {
      objects: happenedTo(before, await liveIn(namespace)),
      helm: actionsOn(revisions, await revisionsIn(flux, namespace)),
    };
    expect(predicted, `diff, ${context} ${await conditions()} ${JSON.stringify(plan.releases)}`).toEqual(happened);
    expect(
      plan.findings.filter(({ severity }) => severity === 'deny'),
      context,
    ).toEqual([]);

    const isWhole =
      plan.objects.every(({ fate }) => fate !== 'waits' && fate !== 'left') &&
      plan.releases.every(({ action }) => action !== 'held' && action !== 'missed');
    if (!isWhole || next.suspended) break;
    await expectBuild(context);
    state = next;
  }
  return {
    ...plan,
    revisions: () => revisionsIn(flux, namespace),
    settle: () => settle(flux, namespace, { look, calm: 1 }),
  };
}

describe('a part of the change does not reach the cluster', () => {
  const VARIABLE = { text: '${VARIABLE}', inlineValue: '${VARIABLE}', valuesFrom: ['shared'] };
  test.concurrent.each([
    [
      'variables and values that Flux is told to skip',
      VARIABLE,
      {
        configSetting: ['reconcile', 'disabled'],
        variable: 'blue',
        shared: 'blue',
        note: 'blue',
        template: 'blue',
        version: '1.1.0',
      },
    ],
    [
      'ignored fields',
      { ignore: GENES.ignore[3], appsIgnore: GENES.appsIgnore[1] },
      { tag: '2', replicas: 2, inlineValue: 'blue', moreValues: { extra: true } },
    ],
    ['a missed template beside a value', {}, { template: 'blue', default: 'blue', inlineValue: 'blue' }],
    [
      'pinned values beside a commit',
      { isPinned: true, strategy: 'Revision', valuesFrom: ['shared'] },
      { shared: 'blue', template: 'blue' },
    ],
    ['a suspended dependency', {}, { suspended: 'config', note: 'blue', inlineValue: 'blue' }],
    [
      'a release that is held, and its chart that is not',
      {},
      { suspended: 'apps', inlineValue: 'blue', version: '1.1.0' },
    ],
  ])('%s', async (_, genes, edits) => {
    const { objects } = await play({ ...PLAIN, ...genes }, [edits]);
    expect(objects.map(({ fate }) => fate)).toContain('waits');
  });

  test.concurrent('preserved values, after which Flux upgrades at every interval', async () => {
    const first = { ...PLAIN, preserveValues: true, moreValues: { extra: true } };
    const played = await play(first, [
      { moreValues: undefined, default: 'blue', version: '1.1.0', inlineValue: 'blue' },
    ]);
    expect(played.findings.map(({ message }) => message)).toEqual([
      expect.stringContaining('upgrades at every interval'),
    ]);
    const { length } = await played.revisions();
    await played.settle();
    expect((await played.revisions()).length).toBeGreaterThan(length);
  });
});

test.concurrent('an edit of the interval packages a missed template, and a value then deploys it', async () => {
  const { objects } = await play(PLAIN, [{ template: 'blue', interval: '2h', inlineValue: 'blue' }]);
  expect(predictedFor(objects)).toContain('ConfigMap app data.text = "blue"');
});

test.concurrent.each(SEEDS)('the repository of seed %i', { timeout: 900_000 }, async (seed) => {
  await play(...seriesOf(seed, COMMITS));
});
