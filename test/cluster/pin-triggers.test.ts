import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import {
  chartTemplate,
  configMap,
  gitRepository,
  helmChart,
  kustomization,
  objectsIn,
  pathOf,
} from '../support/objects.js';
import { ociRepository, PIN, pinnedRelease, pinState } from '../support/pinned.js';
import { eventually, until } from '../support/processes.js';
import { installFluxgate } from '../support/webhooks.js';

let plane, server, objects;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  server = await installFluxgate(plane);
});
afterAll(async () => {
  await server?.stop();
  await plane?.stop();
});

const byReference = (kind) => ({ chart: undefined, chartRef: { kind, name: 'app' } });

/** Plays source-controller. */
async function publish(object, revision, status) {
  const { metadata } = await objects.get(object);
  const lastUpdateTime = '2025-01-01T00:00:00Z';
  const artifact = { revision, digest: 'sha256:00', path: 'a', url: 'http://127.0.0.1/a', lastUpdateTime };
  await objects.setStatus(object, { observedGeneration: metadata.generation, artifact, ...status });
}
const build = (chart, version) => publish(chart, version, { observedChartName: 'app' });

/** Plays helm-controller. */
function deploy(release, version, chartVersion, status = 'deployed') {
  const time = '2025-01-01T00:00:00Z';
  const names = { name: 'app', namespace: 'a', chartName: 'app', digest: 'sha256:00', configDigest: 'sha256:00' };
  const entry = { ...names, version, chartVersion, status, firstDeployed: time, lastDeployed: time };
  return objects.setStatus(release, { history: [entry] });
}

/** Edits the source, and tells whether the release takes the edit. */
async function takes({ source, restamp, pinned }, text) {
  await source(text);
  await restamp();
  return (await pinned()) === text;
}

describe.concurrent("a chart's version", () => {
  const DIGEST = `sha256:${'a'.repeat(64)}`;
  test.for([
    ['a new tag', { ref: { tag: '1.0.0' } }, { ref: { tag: '2.0.0' } }, true],
    ['a new range', { ref: { semver: '1.x' } }, { ref: { semver: '2.x' } }, true],
    ['a digest', { ref: { tag: '1.0.0' } }, { ref: { tag: '1.0.0', digest: DIGEST } }, true],
    ['another chart', {}, { url: 'oci://127.0.0.1/charts/other' }, true],
    ['a mirror', {}, { url: 'oci://127.0.0.1/mirror/app' }, false],
    ['a tag that a range overrides', { ref: { semver: '1.x' } }, { ref: { semver: '1.x', tag: '2.0.0' } }, false],
    ['a new interval', {}, { interval: '5m' }, false],
  ])('in an OCIRepository: %s', async ([, before, after, taken]) => {
    const { namespace, source, manifest, pinned, restamp } = await pinnedRelease(plane, byReference('OCIRepository'));
    await plane.kubectl(['apply', '-f-'], ociRepository(namespace, before));
    await objects.apply(manifest());
    await source('a: 2');
    await plane.kubectl(['apply', '-f-'], ociRepository(namespace, after));
    if (taken) await eventually(async () => expect(await pinned()).toBe('a: 2'));
    const { metadata } = await restamp();
    expect(await pinned()).toBe(taken ? 'a: 2' : 'a: 1');
    expect((await objects.apply(manifest())).metadata.generation).toBe(metadata.generation);
  });

  test('in a HelmChart takes the values, unless a range resolves anew', async () => {
    const release = await pinnedRelease(plane, byReference('HelmChart'));
    const sourceRef = { kind: 'HelmRepository', name: 'charts' };
    const chart = (version) => helmChart(release.namespace, 'app', { chart: 'app', version, sourceRef });
    await build(await objects.apply(chart('1.x')), '1.0.0');
    await objects.apply(release.manifest());
    await build(chart('1.x'), '1.1.0');
    expect(await takes(release, 'a: 2')).toBe(false);
    await objects.apply(chart('2.x'));
    await eventually(async () => expect(await release.pinned()).toBe('a: 2'));
  });

  async function inGit() {
    const release = await pinnedRelease(plane, { chart: chartTemplate() });
    await objects.apply(release.manifest());
    const chart = await objects.apply(helmChart(release.namespace, `${release.namespace}-app`));
    await release.source('a: held');
    await build(chart, '1.0.0+aaa');
    await deploy(release.manifest(), 1, '1.0.0+aaa');
    await eventually(async () => expect((await release.state()).chart?.version).toBe('app@1.0.0'));
    expect(await release.pinned()).toBe('a: 1');
    return { ...release, chart };
  }

  test('in Chart.yaml takes the values until it is deployed, and a rebuild does not', async () => {
    const release = await inGit();
    await build(release.chart, '1.0.0+bbb');
    expect(await takes(release, 'a: 2')).toBe(false);

    await build(release.chart, '2.0.0+ccc');
    await eventually(async () => expect(await release.pinned()).toBe('a: 2'));
    await deploy(release.manifest(), 2, '2.0.0+ccc', 'failed');
    await release.source('a: late');
    await eventually(async () => expect(await release.pinned()).toBe('a: late'));

    await deploy(release.manifest(), 3, '2.0.0+ccc');
    expect(await takes(release, 'a: 3')).toBe(false);
  });

  test('takes the values that a Kustomization applies after the chart is deployed', async () => {
    const release = await inGit();
    const { namespace } = release;
    const labels = { 'kustomize.toolkit.fluxcd.io/name': 'fleet', 'kustomize.toolkit.fluxcd.io/namespace': namespace };
    await objects.patch(configMap(namespace, 'values'), { metadata: { labels } });
    await publish(await objects.apply(gitRepository(namespace, 'fleet')), 'main@sha1:2');
    const fleet = await objects.apply(kustomization(namespace, 'fleet'));
    await objects.setStatus(fleet, { lastAppliedRevision: 'main@sha1:1' });

    await build(release.chart, '2.0.0');
    await deploy(release.manifest(), 2, '2.0.0');
    await eventually(async () => expect(await release.pinned()).toBe('a: held'));
    expect(await takes(release, 'a: same commit')).toBe(true);

    await objects.setStatus(fleet, { lastAppliedRevision: 'main@sha1:2' });
    await eventually(async () => expect((await release.state()).arriving).toBeUndefined());
    expect(await takes(release, 'a: next commit')).toBe(false);
  });
});

describe.concurrent('a name that looks like a snapshot', () => {
  const name = 'values-fluxgate-0123456789abcdef';
  const valuesFrom = [{ kind: 'ConfigMap', name }];

  test("is the user's own when such a ConfigMap exists", async () => {
    const { source, manifest, pinned } = await pinnedRelease(plane, { valuesFrom });
    await source('mine: 1', name);
    const created = await objects.apply(manifest());
    expect(await pinned()).toBe('mine: 1');
    await source('mine: 2', name);
    expect((await objects.apply(manifest())).spec).toEqual(created.spec);
    expect((await objects.apply(manifest({}, {}))).spec.valuesFrom).toEqual(valuesFrom);
  });

  test.for(['late-fluxgate-0123456789abcdef', 'late'])('that names nothing waits for %s', async (appears) => {
    const late = [{ kind: 'ConfigMap', name: 'late-fluxgate-0123456789abcdef' }];
    const { source, manifest, snapshot } = await pinnedRelease(plane, { valuesFrom: late });
    expect((await objects.apply(manifest())).spec.valuesFrom).toEqual(late);
    await source('late: 1', appears);
    await eventually(async () =>
      expect(await snapshot()).toMatchObject({ immutable: true, data: { 'values.yaml': 'late: 1' } }),
    );
  });

  test('stands for its source when it is an earlier snapshot', async () => {
    const { source, manifest, pinned } = await pinnedRelease(plane);
    const first = await objects.apply(manifest());
    await source('a: 2');
    await objects.apply(manifest({ timeout: '1m' }));
    await source('a: 3');
    await objects.apply(manifest({ timeout: '1m', valuesFrom: first.spec.valuesFrom }));
    expect(await pinned()).toBe('a: 2');
  });
});

describe("a new default in Flux's CRD", () => {
  const CRD = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/helmreleases.helm.toolkit.fluxcd.io';

  /** Adds a field with a default to the spec, or to each entry of one of its lists. */
  async function addDefault(release, field, list) {
    const crd = await plane.api('GET', CRD);
    const { properties } = crd.spec.versions.find(({ storage }) => storage).schema.openAPIV3Schema.properties.spec;
    (list ? properties[list].items.properties : properties)[field] = { type: 'string', default: 'new' };
    await plane.api('PUT', CRD, crd);
    await until('the default', async () => JSON.stringify((await objects.get(release)).spec).includes(`"${field}"`));
  }

  /** A release that has been edited, and holds a change back. */
  async function holding() {
    const release = await pinnedRelease(plane, { timeout: '2m' });
    await objects.apply(release.manifest({ timeout: '1m' }));
    await objects.apply(release.manifest());
    await release.source('a: 2');
    return release;
  }

  async function expectHeld({ manifest, restamp, pinned }, generation) {
    await objects.apply(manifest());
    const { metadata } = await restamp();
    expect(await pinned()).toBe('a: 1');
    expect(metadata.generation).toBe(generation);
    expect((await objects.apply(manifest())).metadata.resourceVersion).toBe(metadata.resourceVersion);
  }

  /** While fluxgate is down, leaves the state with only the fields that release 0.1 wrote. */
  async function storeAs01(release) {
    const { pins, spec, apiVersion } = pinState(await objects.get(release));
    const annotations = { ...PIN, 'fluxgate.dev/pinned-values': JSON.stringify({ pins, spec, apiVersion }) };
    await plane.api('PATCH', pathOf(release), { metadata: { annotations } });
  }

  test.for([['inSpec'], ['inList', 'valuesFrom']])('takes nothing: %s', async ([field, list]) => {
    const release = await holding();
    for (const suspend of [true, null]) await objects.patch(release.manifest(), { spec: { suspend } });
    await addDefault(release.manifest(), field, list);
    await expectHeld(release, 4);
    await objects.apply(release.manifest({ timeout: '3m' }));
    expect(await release.pinned()).toBe('a: 2');
  });

  test('is told from an edit when both come in an outage, also for pins of release 0.1', async () => {
    const [old, oldEdited, edited, suspended] = [await holding(), await holding(), await holding(), await holding()];
    await server.pause();
    for (const { manifest } of [old, oldEdited]) await storeAs01(manifest());
    await addDefault(old.manifest(), 'inOutage');
    await addDefault(old.manifest(), 'inListInOutage', 'valuesFrom');
    for (const { manifest } of [oldEdited, edited]) await objects.patch(manifest(), { spec: { maxHistory: 3 } });
    for (const suspend of [true, null]) await objects.patch(suspended.manifest(), { spec: { suspend } });
    await server.restart();

    for (const { pinned } of [oldEdited, edited]) await eventually(async () => expect(await pinned()).toBe('a: 2'));
    await expectHeld(old, 2);
    await expectHeld(suspended, 4);
    await addDefault(old.manifest(), 'afterTakeover', 'valuesFrom');
    await expectHeld(old, 2);
  });
});
