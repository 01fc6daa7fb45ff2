import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { diffIn, edit } from '../support/changes.js';
import { startChartServer } from '../support/chart-server.js';
import { chart, configMapOf, DEPLOYMENT, helmRepository, patching, releaseOf } from '../support/charts.js';
import { startFlux } from '../support/flux.js';
import { configMap, gitRepository, kustomization } from '../support/objects.js';
import { definitionOf } from '../support/refusals.js';
import { startRegistry } from '../support/registry.js';
import { actionsBetween, revisionsIn, settle } from '../support/settling.js';
import { installFluxgate } from '../support/webhooks.js';

// Each change is first predicted by `fluxgate diff`, and then committed under the real controllers and the webhook.
// A state says all that is in one repository, which has a namespace to itself.

const chartOf = ({ version = '1.0.0', text = 'a', chartName = 'app', definitions }) =>
  chart({
    files: definitions && { 'crds/all.yaml': definitions },
    name: chartName,
    version,
    templates: {
      'map.yaml': configMapOf([`text: ${text}`, 'values: {{ toJson .Values | quote }}']),
      'deployment.yaml': DEPLOYMENT,
    },
  });

let flux, server, http, registry;
beforeAll(async () => {
  [flux, http, registry] = await Promise.all([startFlux(), startChartServer(), startRegistry()]);
  server = await installFluxgate(flux.plane);
  for (const version of ['1.0.0', '1.1.0'])
    await Promise.all([http.publish(chartOf({ version })), registry.push('charts', chartOf({ version }))]);
});
afterAll(async () => {
  await server?.stop();
  await Promise.all([flux, http, registry].map((one) => one?.stop()));
});

function filesOf(namespace, state) {
  const {
    name = 'app',
    applier = 'apps',
    from = 'git',
    wanted = '1.0.0',
    shared = 'a',
    prod = 'a',
    readme = 'a',
  } = state;
  const sourceRef =
    from === 'http' ? { kind: 'HelmRepository', name: 'charts' } : { kind: 'GitRepository', name: 'fleet' };
  const chartSpec = {
    sourceRef,
    ...(from === 'http' ? { chart: 'app', version: wanted } : { chart: './app' }),
    ...state.chart,
  };
  const spec = {
    ...(from === 'oci' ? { chartRef: { kind: 'OCIRepository', name: 'app' } } : { chart: { spec: chartSpec } }),
    install: { disableWait: true },
    upgrade: { disableWait: true },
    uninstall: { disableWait: true },
    valuesFrom: [{ kind: 'ConfigMap', name: 'shared' }],
    ...(state.targeted && { targetNamespace: namespace }),
    ...state.spec,
  };
  const oci = { interval: '1h', url: registry.urlOf('charts/app'), insecure: true, ref: { tag: wanted } };
  const others = [
    configMap(namespace, 'shared', { 'values.yaml': `shared: ${shared} # ${state.comment}` }),
    helmRepository({ url: http.url }, 'charts', { namespace }),
    { ...helmRepository({}, 'app', { namespace }), kind: 'OCIRepository', spec: oci },
  ];
  const release = releaseOf(spec, name, { namespace, annotations: state.annotations });
  return {
    ...chartOf(state),
    'README.md': readme,
    'prod.yaml': { ...chartOf(state)['app/values.yaml'], prod },
    'clusters/prod/all.yaml': [
      gitRepository(namespace, 'fleet', { url: flux.git.urlOf(namespace) }),
      kustomization(namespace, 'root', { path: './clusters/prod' }),
      kustomization(namespace, applier, { path: './apps', ...state.applierSpec }),
    ],
    'apps/all.yaml': state.removed ? others : [...others, release],
  };
}

async function fleetIn(state) {
  const namespace = await flux.plane.namespace();
  await flux.git.commit(namespace, { 'README.md': '' });
  const root = (await flux.git.git(namespace, ['rev-parse', '--show-toplevel'])).trim();
  const files = filesOf(namespace, state);
  edit(root, files);
  await flux.git.commit(namespace, {});
  for (const object of files['clusters/prod/all.yaml'].slice(0, 2)) await flux.objects.apply(object);
  await settle(flux, namespace);

  return async function change(next, onObjects) {
    const before = await revisionsIn(flux, namespace);
    edit(root, filesOf(namespace, next));
    const { releases, findings, objects } = await diffIn(root);
    onObjects?.(objects);
    if ((await flux.git.git(namespace, ['status', '--porcelain'])) !== '') await flux.git.commit(namespace, {});
    await settle(flux, namespace);
    const denied = findings.filter(({ severity }) => severity === 'deny').map(({ rule }) => rule);
    return {
      predicted: releases.map(({ action }) => action),
      denied,
      happened: actionsBetween(before, await revisionsIn(flux, namespace)),
    };
  };
}

const REVISION = { chart: { reconcileStrategy: 'Revision' } };
const FILES = { chart: { valuesFiles: ['prod.yaml'] } };
const PINNED = { annotations: { 'fluxgate.dev/pin-values': 'true' } };
const noting = (note) => ({
  spec: { postRenderers: [patching({ kind: 'ConfigMap' }, { op: 'add', path: '/data/note', value: note })] },
});
const skipping = (name, value) => ({ annotations: { [`kustomize.toolkit.fluxcd.io/${name}`]: value } });
const ofHelm = (actions) => actions.filter((action) => ['install', 'upgrade', 'uninstall'].includes(action));

describe('a table of changes', () => {
  test.concurrent.each([
    ['another file', {}, { readme: 'b' }, []],
    ['another file, under Revision', REVISION, { readme: 'b' }, ['upgrade']],
    ['a value', {}, { spec: { values: { replicaCount: 2 } } }, ['upgrade']],
    ["a value that repeats the chart's default", {}, { spec: { values: { replicaCount: 1 } } }, ['upgrade']],
    ['a value in a ConfigMap', {}, { shared: 'b' }, ['upgrade']],
    ['a comment in a ConfigMap', {}, { comment: 'b' }, []],
    ['a value in a ConfigMap that an inline one hides', { spec: { values: { shared: 'x' } } }, { shared: 'b' }, []],
    ['the interval', {}, { spec: { interval: '2h' } }, []],
    ['the interval, with valuesFiles', FILES, { spec: { interval: '2h' } }, ['upgrade']],
    ['a values file', FILES, { prod: 'b' }, ['missed']],
    ['a first values file', {}, FILES, ['upgrade']],
    ['a template', {}, { text: 'b' }, ['missed']],
    ['a template and the version', {}, { text: 'b', version: '1.0.1' }, ['upgrade']],
    ['a template, under Revision', REVISION, { text: 'b' }, ['upgrade']],
    ['the strategy', {}, REVISION, ['upgrade']],
    ['the version in a repository', { from: 'http' }, { wanted: '1.1.0' }, ['upgrade']],
    ['a range that gives the same version', { from: 'http' }, { wanted: '1.0.x' }, []],
    ['the tag of an OCIRepository', { from: 'oci' }, { wanted: '1.1.0' }, ['upgrade']],
    ['a post-renderer', noting('a'), noting('b'), ['upgrade']],
    ['commonMetadata', {}, { spec: { commonMetadata: { labels: { team: 'shop' } } } }, ['upgrade']],
    ['an annotation', {}, { annotations: { team: 'shop' } }, []],
    ['a pinned value', PINNED, { shared: 'b' }, ['held']],
    [
      'a pinned value and a refresh',
      PINNED,
      { shared: 'b', annotations: { ...PINNED.annotations, 'fluxgate.dev/refresh-values': '1' } },
      ['upgrade'],
    ],
    ['a pinned value and the interval', PINNED, { shared: 'b', spec: { interval: '2h' } }, ['upgrade']],
    ['a value, as the release is suspended', {}, { spec: { suspend: true, values: { replicaCount: 2 } } }, ['held']],
    [
      'a value, under a suspended Kustomization',
      {},
      { shared: 'b', applierSpec: { suspend: true } },
      ['held'],
      { first: { applierSpec: { suspend: true } } },
    ],
    [
      'a value, under IfNotPresent',
      skipping('ssa', 'IfNotPresent'),
      { spec: { values: { replicaCount: 2 } } },
      ['missed'],
    ],
    [
      'a value, and reconcile: disabled',
      {},
      { ...skipping('reconcile', 'disabled'), spec: { values: { replicaCount: 2 } } },
      ['none'],
    ],
    ['a new release', { removed: true }, { removed: false }, ['install']],
    ['a removed release', {}, { removed: true }, ['uninstall']],
    ['a removed release, without pruning', { applierSpec: { prune: false } }, { removed: true }, ['none']],
    ['a removed release that is suspended', {}, { removed: true }, ['none'], { first: { spec: { suspend: true } } }],
    ['a renamed HelmRelease', {}, { name: 'other' }, ['uninstall', 'install']],
    [
      'a renamed HelmRelease, in two steps',
      {},
      { name: 'other', spec: { releaseName: 'app' } },
      ['upgrade', 'none'],
      { first: { spec: { suspend: true } } },
    ],
    ['another releaseName', {}, { spec: { releaseName: 'other' } }, ['uninstall', 'install']],
    ['targetNamespace written out', {}, { targeted: true }, ['uninstall', 'install']],
    ['targetNamespace written out, with the old name', {}, { targeted: true, spec: { releaseName: 'app' } }, []],
    ["the chart's name", {}, { chartName: 'other' }, ['uninstall', 'install'], { base: REVISION }],
    [
      'a renamed Kustomization',
      {},
      { applier: 'other', applierSpec: { dependsOn: [{ name: 'root' }] } },
      ['uninstall', 'install'],
    ],
    [
      'a renamed Kustomization, in two steps',
      {},
      { applier: 'other', applierSpec: {} },
      [],
      { first: { applierSpec: { prune: false } } },
    ],
  ])('%s', async (_, start, edits, actions, { first, base } = {}) => {
    const state = { ...start, ...base };
    const change = await fleetIn(state);
    if (first) expect(await change({ ...state, ...first })).toEqual({ predicted: [], denied: [], happened: [] });
    expect(await change({ ...state, ...first, ...edits })).toEqual({
      predicted: actions,
      denied: [],
      happened: ofHelm(actions),
    });
  });

  test.concurrent.each([
    ['is denied, and the upgrade fails', {}, ['change-immutable']],
    ['fails with upgrade.force too', { force: true, serverSideApply: 'disabled' }, []],
  ])('a new selector %s', async (_, upgrade, denied) => {
    const spec = { upgrade: { disableWait: true, ...upgrade } };
    const change = await fleetIn({ spec });
    const outcome = await change({ spec: { ...spec, values: { selector: 'other' } } });
    expect(outcome).toEqual({ predicted: ['upgrade'], denied, happened: ['failure'] });
  });
});

test.concurrent.each([
  ['.Release.IsUpgrade', ['render-failed'], []],
  ['and .Release.IsUpgrade (not (lookup "v1" "ConfigMap" .Release.Namespace "shared"))', [], ['upgrade']],
])('a chart that fails if %s', async (condition, denied, happened) => {
  const text = `a{{ if ${condition} }}{{ fail "not now" }}{{ end }}`;
  const change = await fleetIn({ text });
  expect(await change({ text, spec: { interval: '2h' } })).toEqual({ predicted: [], denied: [], happened: [] });
  expect(await change({ text, shared: 'b' })).toEqual({ predicted: ['upgrade'], denied, happened });
});

test.concurrent.each([
  ['Default', {}],
  ['Skip', { crds: 'Skip' }],
  ['Create', { crds: 'Create' }],
  ['Client', { serverSideApply: 'disabled' }],
  ['Replace', { crds: 'CreateReplace', serverSideApply: 'disabled' }],
  ['InstalledClient', {}, { serverSideApply: false }],
  ['TurnedServer', { serverSideApply: 'enabled' }, { serverSideApply: false }],
])("a chart's changed and new CRDs reach the cluster as predicted: %s", async (row, upgrade, install = {}) => {
  const definition = (kind, description) => definitionOf(`${kind}${row}`, { type: 'object', description });
  const spec = { install: { disableWait: true, ...install }, upgrade: { disableWait: true, ...upgrade } };
  const change = await fleetIn({ spec, definitions: [definition('Changed', 'old')] });
  let predicted;
  const definitions = [definition('Changed', 'new'), definition('Added', 'new')];
  await change({ spec, version: '1.1.0', definitions }, (objects) => (predicted = objects));

  for (const { metadata } of definitions) {
    const { text } = await flux.plane.request(
      'GET',
      `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${metadata.name}`,
    );
    const fate = text.includes('"description":"new"') ? 'applied' : 'waits';
    expect(predicted).toContainEqual(expect.objectContaining({ name: metadata.name, fate }));
  }
});

test.concurrent('CreateReplace in the commit of the new chart comes too late for the upgrade', async () => {
  const definition = (description) => definitionOf('Late', { type: 'object', description });
  const install = { disableWait: true, serverSideApply: false };
  // The dependency makes sure of the order that the race most often has.
  const applierSpec = { dependsOn: [{ name: 'root' }] };
  const change = await fleetIn({ spec: { install }, applierSpec, definitions: [definition('old')] });
  let predicted;
  const spec = { install, upgrade: { disableWait: true, crds: 'CreateReplace' } };
  await change(
    { spec, applierSpec, version: '1.1.0', definitions: [definition('new')] },
    (objects) => (predicted = objects),
  );

  const { name } = definition().metadata;
  const { text } = await flux.plane.request('GET', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${name}`);
  expect(text).toContain('"description":"old"');
  expect(predicted).toContainEqual(expect.objectContaining({ name, fate: 'waits' }));
});

test.concurrent('the revert of a selector that the upgrade failed on is not denied, and deploys', async () => {
  const change = await fleetIn({});
  expect(await change({ spec: { values: { selector: 'other' } } })).toMatchObject({
    denied: ['change-immutable'],
    happened: ['failure'],
  });
  expect(await change({})).toEqual({ predicted: ['upgrade'], denied: [], happened: ['upgrade'] });
});
