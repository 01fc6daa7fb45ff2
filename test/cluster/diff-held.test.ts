import { describe, expect, test } from 'vitest';
import { changed, planIn } from '../support/changes.js';
import { chart, configMapOf, fromChart, RELEASE_FILE, releaseOf } from '../support/charts.js';
import { APPS_FILE, apps, configMap, deployment, kustomization, object } from '../support/small-fleet.js';

// What the real controllers make of such changes is in test/flux/generated.test.ts.

const setting = (name, value) => ({ annotations: { [`kustomize.toolkit.fluxcd.io/${name}`]: value } });
const IF_NOT_PRESENT = setting('ssa', 'IfNotPresent');
const FROM_MAP = { valuesFrom: [{ kind: 'ConfigMap', name: 'settings' }] };
const chartOf = ({ text = 'old', region = 'north', ...metadata } = {}) =>
  chart({
    values: { a: 'none', b: 'none', region },
    templates: {
      'map.yaml': configMapOf([`text: ${text}`, ...['a', 'b', 'region'].map((key) => `${key}: {{ .Values.${key} }}`)]),
    },
    ...metadata,
  });
const basket = (spec, metadata) => ({ [RELEASE_FILE]: releaseOf(spec, 'basket', metadata) });

/** The plan, the rules that report, and each object of one kind as `FATE NAME FIELD=VALUE`. */
async function outcome(before, edits, kind = 'ConfigMap') {
  const { releases, objects, findings } = await planIn(await changed(before, edits));
  const fieldsOf = ({ fields }) => fields.map(({ field, after }) => `${field.split('.').at(-1)}=${after}`);
  return {
    plan: releases.map(({ action, reasons }) => `${action}: ${reasons.join(' | ')}`),
    objects: objects.filter((one) => one.kind === kind).map((one) => [one.fate, one.name, ...fieldsOf(one)].join(' ')),
    findings: findings.map(({ severity, rule }) => `${severity} ${rule}`),
  };
}

describe('an object that Flux is told to skip', () => {
  test('under IfNotPresent is made once, and not updated', async () => {
    const release = (a) => basket({ values: { a } }, IF_NOT_PRESENT);
    expect((await outcome({ ...chartOf(), ...apps(configMap('x')) }, release('one'))).plan).toEqual([
      expect.stringMatching(/^install/),
    ]);
    expect(await outcome({ ...chartOf(), ...release('one') }, release('two'))).toEqual({
      plan: [
        expect.stringMatching(/^missed: a in spec.values, but HelmRelease default\/basket has .*ssa: IfNotPresent/),
      ],
      objects: ['waits basket a=two'],
      findings: ['warn change-missed'],
    });
  });

  test.each([
    ['ssa', 'Ignore'],
    ['reconcile', 'disabled'],
  ])('by %s: %s is not pruned', async (name, value) => {
    expect(await outcome({ ...chartOf(), ...basket() }, basket({}, setting(name, value)))).toEqual({
      plan: [expect.stringMatching(/^none: Flux is told to skip it.*stays installed/)],
      objects: ['left basket'],
      findings: [],
    });
  });
});

describe("a Kustomization's spec.ignore", () => {
  const web = (replicas, image) => {
    const value = deployment('web', { image });
    return { ...value, metadata: { ...value.metadata, labels: { tier: 'front' } }, spec: { ...value.spec, replicas } };
  };
  const ignoring = (paths, target, value) => ({
    ...apps(value),
    [APPS_FILE]: kustomization('apps', { ignore: [{ paths, target }] }),
  });

  test.each([
    [undefined, true],
    [{ group: 'apps', kind: 'Deploy.*', name: 'web|shop' }, true],
    [{ labelSelector: 'tier in (front),!other', annotationSelector: 'a!=b' }, true],
    [{ kind: 'Deploy' }, false],
    [{ labelSelector: 'tier=back' }, false],
  ])('with the target %j', async (target, isIgnored) => {
    const before = ignoring(['/spec/replicas'], target, web(2, 'a:1'));
    const { objects } = await outcome(before, { 'apps/all.yaml': web(5, 'a:2') }, 'Deployment');
    expect(objects).toEqual(
      isIgnored ? ['applied web image=a:2', 'waits web replicas=5'] : ['applied web replicas=5 image=a:2'],
    );
  });

  test('does not get a fixed field past the dry run', async () => {
    const sealed = (a) => object('v1', 'ConfigMap', 'a', { immutable: true, data: { a } });
    const { findings } = await outcome(ignoring(['/data'], undefined, sealed('a')), { 'apps/all.yaml': sealed('b') });
    expect(findings).toEqual(['deny change-immutable']);
  });
});

describe('a release that upgrades', () => {
  test('keeps the templates of a chart that keeps its version', async () => {
    const { objects } = await outcome(
      { ...chartOf(), ...basket() },
      { ...chartOf({ text: 'new' }), ...basket({ values: { a: 'two' } }) },
    );
    expect(objects).toEqual(['applied basket a=two', 'waits basket text=new']);
  });

  test('keeps its pinned values, and shows no Secret of either side', async () => {
    const spec = { ...fromChart({ reconcileStrategy: 'Revision' }), valuesFrom: [{ kind: 'Secret', name: 'login' }] };
    const login = (word) => ({
      'clusters/prod/login.yaml': object('v1', 'Secret', 'login', { stringData: { 'values.yaml': `a: ${word}` } }),
    });
    const before = {
      ...chartOf({ text: 'old-{{ .Values.a }}' }),
      ...basket(spec, { annotations: { 'fluxgate.dev/pin-values': 'true' } }),
      ...login('firstcanary'),
    };
    const root = await changed(before, { ...chartOf({ text: 'new-{{ .Values.a }}' }), ...login('secondcanary') });
    const { objects } = await planIn(root);
    expect(objects.filter(({ kind }) => kind === 'ConfigMap')).toMatchObject([
      { fate: 'applied', fields: [{ field: 'data.text', after: 'new-***' }] },
      { fate: 'waits', fields: [{ field: 'data.text' }, { field: 'data.a' }] },
    ]);
    expect(JSON.stringify(objects)).not.toContain('canary');
  });

  test('keeps a value that an ImagePolicy sets', async () => {
    const annotations = { 'path.fluxgate.dev/tag': '$.spec.values.a', 'policy.fluxgate.dev/tag': 'default:app:tag' };
    const release = (word) => basket({ values: { a: word, b: word } }, { annotations });
    const { objects } = await outcome({ ...chartOf(), ...release('one') }, release('two'));
    expect(objects).toEqual(['applied basket b=two', 'waits basket a=two']);
  });

  test('under preserveValues keeps a value that is taken out, and the old defaults', async () => {
    const release = (values) => basket({ upgrade: { preserveValues: true }, values });
    const edits = { ...chartOf({ region: 'south', version: '1.1.0' }), ...release({ b: 'two' }) };
    expect(await outcome({ ...chartOf(), ...release({ a: 'one' }) }, edits)).toMatchObject({
      objects: ['applied basket b=two', 'waits basket a=none region=south'],
      findings: ['warn change-missed'],
    });
  });
});

describe('a chart with another name', () => {
  const under = (chartNameChangeStrategy) => basket({ upgrade: { chartNameChangeStrategy } });
  const renamed = chartOf({ name: 'shop' });

  test('is an upgrade under InPlaceUpdate', async () => {
    expect(await outcome({ ...chartOf(), ...under('InPlaceUpdate') }, renamed)).toEqual({
      plan: [expect.stringMatching(/^upgrade: chart app 1.0.0 to shop 1.0.0/)],
      objects: [],
      findings: [],
    });
  });

  test('is installed anew where it may arrive before that setting', async () => {
    const { findings } = await outcome(
      { ...chartOf(), ...under('Reinstall') },
      { ...renamed, ...under('InPlaceUpdate') },
    );
    expect(findings).toEqual(['warn change-reinstalls']);
  });
});

describe('a Kustomization', () => {
  const page = (word) => ({ 'apps/all.yaml': configMap('page', { word }) });
  const child = (spec) => ({ [APPS_FILE]: kustomization('apps', spec) });

  test('applies the commit by its old spec while its parent is suspended', async () => {
    const below = (spec) => ({ 'parent/apps.yaml': kustomization('apps', spec) });
    const before = {
      'clusters/prod/parent.yaml': kustomization('parent', { suspend: true }),
      ...below(),
      ...page('one'),
    };
    const { objects } = await outcome(before, { ...below({ namePrefix: 'a-' }), ...page('two') });
    expect(objects.toSorted()).toEqual(['applied page word=two', 'waits a-page', 'waits page']);
  });

  test('that is suspended gives its old values to a release, and its old variables to another', async () => {
    const settings = (word) => ({
      'clusters/prod/config.yaml': kustomization('config', { suspend: true }),
      'config/all.yaml': [
        configMap('settings', { 'values.yaml': `b: ${word}` }),
        configMap('variables', { WORD: word }, { namespace: 'flux-system' }),
      ],
    });
    const before = {
      ...chartOf(),
      ...basket(FROM_MAP),
      ...settings('one'),
      ...apps(configMap('page', { word: '${WORD}' })),
      [APPS_FILE]: kustomization('apps', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'variables' }] } }),
    };
    const { objects, plan } = await outcome(before, {
      ...settings('two'),
      ...basket({ ...FROM_MAP, values: { a: 'two' } }),
    });
    expect(objects.filter((one) => / (page|basket) /.test(one)).sort()).toEqual([
      'applied basket a=two',
      'waits basket b=two',
      'waits page word=two',
    ]);
    expect(plan).toEqual([
      expect.stringMatching(/^upgrade: a in spec.values .*\| b in ConfigMap .*config is suspended/),
    ]);
  });

  test('waits for a dependency that is suspended', async () => {
    const base = { 'clusters/prod/base.yaml': kustomization('base', { suspend: true }), 'base/a.yaml': configMap('a') };
    const before = { ...base, ...child({ dependsOn: [{ name: 'base' }] }), ...page('one') };
    expect((await outcome(before, page('two'))).objects).toEqual(['waits page word=two']);
  });

  test('may prune before it learns of prune: false', async () => {
    const before = apps(configMap('kept'), configMap('page'));
    const { objects } = await outcome(before, { ...apps(configMap('kept')), ...child({ prune: false }) });
    expect(objects).toEqual(['deleted page']);
  });

  test('replaces an object that has the annotation force on either side', async () => {
    const sealed = (a, metadata) => object('v1', 'ConfigMap', 'a', { immutable: true, data: { a } }, metadata);
    const { objects, findings } = await outcome(apps(sealed('a', setting('force', 'enabled'))), apps(sealed('b')));
    expect([objects, findings]).toEqual([[expect.stringMatching(/^recreated a /)], []]);
  });
});
