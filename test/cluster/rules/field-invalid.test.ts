import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withRelease } from '../../support/charts.js';
import { folderWith } from '../../support/check.js';
import { program } from '../../support/programs.js';
import {
  container,
  definitionOf,
  DEFINITIONS,
  gitRepository,
  release,
  secret,
  statefulSet,
  widget,
} from '../../support/refusals.js';
import { checkRepository } from '../../support/repository.js';
import {
  checkApplied,
  findingsOf,
  REMOTE,
  replaceFlux,
  setting,
  UNKNOWN_VARIABLES,
} from '../../support/server-findings.js';

// test/cluster/api-refusals.test.ts holds this rule against the API server.
const findings = findingsOf('field-invalid');

const severities = async (...args) => (await findings(...args)).map((line) => line.split(' ')[0]);
const IN_DAYS = 'deny spec.interval: not a duration in the units ms, s, m, h; write 48h';

test('says what to write, and quotes no value', async () => {
  const objects = [
    gitRepository({ interval: '2d' }),
    release({ maxHistory: '3', driftDetection: { mode: 'enable' } }),
    secret({ data: { password: 'hunter2' } }),
  ];
  expect((await findings(objects)).sort()).toEqual([
    'deny data.password: not base64; encode it, or move it to a field for plain text',
    'deny spec.driftDetection.mode: not a value that this field takes; write "enabled"',
    IN_DAYS,
    'deny spec.maxHistory: must be a whole number, not a string; remove the quotes',
  ]);
});

test.each([
  [undefined, 'flux is not on PATH'],
  ['echo broken >&2; exit 1', 'flux --version failed: broken'],
  ['echo flux version 2.99.0', 'flux install --export printed no definitions'],
])('without definitions, durations are checked and the rest is said: %s', async (script, cause) => {
  replaceFlux(script);
  const objects = [gitRepository({ interval: '2d' }), release({ maxHistory: '3' })];
  expect(await findings(objects)).toEqual([IN_DAYS]);
  const { unchecked } = await checkApplied(objects);
  expect(unchecked.filter(({ kind }) => kind === 'CustomResourceDefinition')).toMatchObject([
    { name: 'toolkit.fluxcd.io', reason: expect.stringContaining(`HelmRelease, Kustomization, and ${cause}; pass`) },
  ]);
});

test('flux exports once for each of its versions', async () => {
  const folder = replaceFlux(`echo $1 >> "\${0%/*}/calls"; exec ${program('flux')} "$@"`);
  for (let run = 0; run < 2; run += 1)
    expect(await severities(release({ maxHistory: '3' }), { cacheDir: folder })).toEqual(['deny']);
  expect(readFileSync(join(folder, 'calls'), 'utf8')).toBe('--version\ninstall\n--version\n');
});

test('an unknown value may be anything', async () => {
  const objects = [widget({ size: '${A}', count: '${A}', owner: { '${A}': 'a' }, tags: ['${A}', '${B}'] })];
  expect(await findings(objects, { spec: UNKNOWN_VARIABLES, beside: DEFINITIONS })).toEqual([]);
});

test('what Flux may not apply is not denied', async () => {
  const objects = ['ignore', 'IfNotPresent'].map((mode) => gitRepository({ interval: '2d' }, setting('ssa', mode)));
  expect(await severities(objects)).toEqual(['warn']);
});

test('a part of an object need not have the required fields', async () => {
  expect(await severities(gitRepository({ url: undefined }, setting('ssa', 'merge')))).toEqual(['warn']);
});

test('only built-in schemas hold for a remote cluster', async () => {
  const objects = [container({ imagePullPolicy: 'always' }), widget({ count: 0 })];
  expect(await severities(objects, { spec: REMOTE, beside: DEFINITIONS })).toEqual(['deny', 'warn']);
});

test("a StatefulSet's template is validated from Kubernetes 1.34", async () => {
  expect(await severities(statefulSet({ imagePullPolicy: 'always' }), { kubeVersion: '1.32' })).toEqual(['warn']);
});

test('a value that the next Flux may have is a warning, and a slip a denial', async () => {
  const objects = [gitRepository({ provider: 'sourcehut' }), gitRepository({ provider: 'GitHub' })];
  expect(await severities(objects)).toEqual(['warn', 'deny']);
});

test('of a distant Flux, only types and durations are certain', async () => {
  const objects = [gitRepository({ interval: '2d' }), gitRepository({ url: undefined })];
  expect(await severities(objects, { fluxVersion: '2.20' })).toEqual(['deny', 'warn']);
});

describe('an outside definition that the commit may replace', () => {
  const owner = { 'helm.toolkit.fluxcd.io/name': 'basket', 'helm.toolkit.fluxcd.io/namespace': 'default' };
  const strict = { ...DEFINITIONS[0], metadata: { ...DEFINITIONS[0].metadata, labels: owner } };
  const lenient = definitionOf('Widget', { type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
  const faulty = { ...widget({ count: 0 }), metadata: { name: 'a', namespace: 'default' } };
  const bringing = (definition) => ({ files: { 'crds/widget.yaml': definition } });

  test.each([
    ['a chart that brings the same', {}, bringing(strict), ['deny']],
    ['a chart that brings another', {}, bringing(lenient), []],
    ['a chart whose crds/ Flux skips on an upgrade', { upgrade: { crds: 'Skip' } }, bringing(lenient), ['deny']],
    ['its chart, which is not rendered', { chartRef: { kind: 'OCIRepository', name: 'far' } }, {}, ['warn']],
  ])('beside %s', async (_, spec, ofChart, expected) => {
    const flags = { fluxVersion: '2.9', with: [join(folderWith({ 'crd.json': JSON.stringify(strict) }), 'crd.json')] };
    const { findings } = await checkRepository(withRelease(spec, ofChart, faulty), flags);
    expect(findings.filter(({ kind }) => kind === 'Widget').map(({ severity }) => severity)).toEqual(expected);
  });
});

test("the repository's definition replaces an outside one, and two of its own leave doubt", async () => {
  const lenient = definitionOf('Widget', { type: 'object', properties: { count: { type: 'integer' } } });
  const outside = { with: [join(folderWith({ 'crd.json': JSON.stringify(DEFINITIONS[0]) }), 'crd.json')] };
  expect(await severities(widget({ count: 0 }), outside)).toEqual(['deny']);
  expect(await severities(widget({ count: 0 }), { ...outside, beside: [lenient] })).toEqual([]);
  expect(await severities([DEFINITIONS[0], widget({ count: 0 })], { beside: [lenient] })).toEqual(['warn']);
});

test('a definition that is malformed judges nothing', async () => {
  const broken = definitionOf('Widget', { type: 'object', required: 'count', properties: { count: null } });
  const { findings: found, unchecked } = await checkApplied(widget({ count: 0 }), { beside: [broken] });
  expect(found).toMatchObject([{ rule: 'field-invalid', kind: 'CustomResourceDefinition' }]);
  expect(unchecked).toMatchObject([{ name: 'example.com' }]);
});

test("an Alert may name flux-operator's kinds, and perhaps another controller's", async () => {
  const alertOn = (kind) => ({
    apiVersion: 'notification.toolkit.fluxcd.io/v1beta3',
    kind: 'Alert',
    metadata: { namespace: 'default' },
    spec: { providerRef: { name: 'chat' }, eventSources: [{ kind, name: '*' }] },
  });
  expect(await severities(['FluxInstance', 'Terraform', 'Helmrelease'].map(alertOn))).toEqual(['warn', 'deny']);
});

test('says that a patch has added the container which lacks an image', async () => {
  const patch = { ...container({ name: 'ap', image: undefined }), metadata: { name: 'o0', namespace: 'default' } };
  expect(await findings(container(), { spec: { patches: [{ patch: JSON.stringify(patch) }] } })).toEqual([
    expect.stringContaining('"image" is required; a patch adds a container unless it names "app"'),
  ]);
});
