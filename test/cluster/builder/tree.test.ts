import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parsePolicy } from '../../../src/engine/policy/parse.js';
import { configMap, gitRepository, helmRelease } from '../../support/objects.js';
import { mustRun } from '../../support/processes.js';
import { applying, buildFindings, buildRepository, checkRepository, repositoryWith } from '../../support/repository.js';

const NAMESPACE = 'flux-system';
const settings = (name, data = { a: 'b' }) => configMap(NAMESPACE, name, data);
const valueOf = (build, name) => build.objects.find(({ value }) => value.metadata.name === name)?.value;
const reasonFor = (build, name) => build.unchecked.find((entry) => entry.name === name)?.reason;
const from = (kind, name) => ({ sourceRef: { kind, name } });

describe('a finding points at what the author wrote', () => {
  const policy = parsePolicy(
    JSON.stringify({
      customRules: [
        { id: 'no-latest', kinds: ['HelmRelease'], path: '$.spec.values.tag', oneOf: ['1'], message: 'no' },
      ],
    }),
    'policy.json',
  );
  const release = (name, tag) => helmRelease(NAMESPACE, name, { chart: undefined, values: { tag } });
  const MERGE =
    'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: b\n  namespace: flux-system\nspec:\n  values:\n    tag: latest\n';
  const OPERATIONS =
    '- op: add\n  path: /spec/timeout\n  value: 1m\n- op: replace\n  path: /spec/values\n  value:\n    tag: latest\n';
  const target = { kind: 'HelmRelease', name: 'b' };
  const config = (more) => ({ resources: ['../base'], namePrefix: 'prod-', ...more });
  const forChildren = {
    target: { kind: 'Kustomization' },
    patch: `kind: Kustomization\nmetadata:\n  name: any\nspec:\n  patches:\n    - target: { kind: HelmRelease, name: b }\n      patch: |\n${MERGE.replace(/^(?=.)/gm, '        ')}`,
  };

  test.each([
    [
      "a base's second document",
      { 'base/releases.yaml': [release('a', '1'), release('b', 'latest')] },
      'base/releases.yaml',
    ],
    [
      'a patch file',
      { 'apps/kustomization.yaml': config({ patches: [{ path: 'p.yaml' }] }), 'apps/p.yaml': MERGE },
      'apps/p.yaml',
    ],
    [
      'an inline JSON patch',
      { 'apps/kustomization.yaml': config({ patches: [{ target, patch: OPERATIONS }] }) },
      'apps/kustomization.yaml',
    ],
    [
      "a Kustomization's patch",
      { 'clusters/prod/apps.yaml': applying('apps', './apps', { patches: [{ target, patch: MERGE }] }) },
      'clusters/prod/apps.yaml',
    ],
    [
      "a parent's patch on its children",
      { 'clusters/prod/kustomization.yaml': { resources: ['apps.yaml'], patches: [forChildren] } },
      'clusters/prod/kustomization.yaml',
    ],
  ])('%s', async (_, changed, file) => {
    const root = repositoryWith({
      'clusters/prod/apps.yaml': applying('apps', './apps'),
      'apps/kustomization.yaml': config(),
      'base/kustomization.yaml': { resources: ['releases.yaml'] },
      'base/releases.yaml': [release('a', '1'), release('b', '1')],
      ...changed,
    });
    const line = parseInt(await mustRun('grep', ['-n', 'tag: latest', join(root, file)]));
    expect(await buildFindings('no-latest', root, { policy })).toEqual([`deny ${file}:${line}: no`]);
  });
});

test("a policy sees the defaults that a parent's patch gives", async () => {
  const rule = {
    id: 'remediate',
    kinds: ['HelmRelease'],
    path: '$.spec.upgrade.remediation',
    required: true,
    message: 'no',
  };
  const policy = parsePolicy(JSON.stringify({ customRules: [rule] }), 'policy.json');
  const patch = 'kind: HelmRelease\nmetadata: {name: any}\nspec: {upgrade: {remediation: {retries: 2}}}';
  const files = (patches) => ({
    'clusters/prod/apps.yaml': applying('apps', './apps', { patches }),
    'apps/release.yaml': helmRelease(NAMESPACE, 'app'),
  });
  expect(await buildFindings('remediate', files(), { policy })).toHaveLength(1);
  expect(await buildFindings('remediate', files([{ target: { kind: 'HelmRelease' }, patch }]), { policy })).toEqual([]);
});

test('a cycle of dependencies shows once the namespaces are known, and is reported once', async () => {
  const needing = (name, namespace, other) => ({
    ...applying(name, './empty', { dependsOn: [{ name: other, namespace }] }),
    metadata: { name },
  });
  const findings = await buildFindings('depends-on-cycle', {
    'clusters/prod/a/kustomization.yaml': { namespace: 'a', resources: ['ks.yaml'] },
    'clusters/prod/a/ks.yaml': needing('one', 'b', 'two'),
    'clusters/prod/b/kustomization.yaml': { namespace: 'b', resources: ['ks.yaml'] },
    'clusters/prod/b/ks.yaml': needing('two', 'a', 'one'),
  });
  expect(findings).toEqual([expect.stringContaining('clusters/prod/a/ks.yaml')]);
});

test('a Kustomization of another repository is not taken for the root because both build their top folder', async () => {
  const build = await buildRepository(
    { 'tenant.yaml': applying('tenant', './', from('GitRepository', 'other')) },
    { entries: ['.'] },
  );
  expect(reasonFor(build, 'tenant')).toContain('--source GitRepository/flux-system/other=DIR');
});

test('a Kustomization that the API server refuses gives one finding, and none on what it would apply', async () => {
  const files = {
    'clusters/prod/apps.yaml': applying('My Apps', './apps'),
    'apps/a.yaml': [settings('a'), settings('b')],
  };
  expect(await buildFindings(undefined, files)).toEqual([expect.stringContaining('deny clusters/prod/apps.yaml:4:')]);
});

test('a finding that two clusters share is reported once', async () => {
  const files = { 'apps/stray.yaml': 'a: 1' };
  for (const name of ['dev', 'prod']) files[`clusters/${name}/apps.yaml`] = applying('apps', './apps');
  const { findings } = await checkRepository(files, { entries: ['clusters/dev', 'clusters/prod'] });
  expect(findings).toMatchObject([
    { file: 'apps/stray.yaml', cluster: 'clusters/dev', clusters: ['clusters/dev', 'clusters/prod'] },
  ]);
});

test('the rules on comments still run on the files', async () => {
  const text =
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: flux-system}\ndata:\n  tag: a # {"$imagepolicy": "app"}\n';
  expect(await buildFindings('marker-malformed', { 'clusters/prod/a.yaml': text })).toEqual([
    expect.stringContaining('a.yaml:5:'),
  ]);
});

test('variables are waited for, from a sibling and from the Kustomization itself', async () => {
  const using = (name) => ({ postBuild: { substituteFrom: [{ kind: 'ConfigMap', name }] } });
  const build = await buildRepository({
    'clusters/prod/all.yaml': [applying('a', './a', using('late')), applying('b', './b', using('own'))],
    'a/result.yaml': settings('result', { text: 'is ${LATE}' }),
    'b/all.yaml': [settings('own', { OWN: 'mine' }), settings('late', { LATE: 'not ${OWN}' })],
  });
  expect(valueOf(build, 'result').data).toEqual({ text: 'is not mine' });
});

describe('sources', () => {
  const URL = 'https://git.example.com/acme/fleet';
  const files = (spec) => ({
    'clusters/prod/all.yaml': [
      gitRepository(NAMESPACE, 'other', spec),
      applying('apps', './apps', from('GitRepository', 'other')),
    ],
    'apps/a.yaml': settings('own'),
  });

  test.each([
    [{ url: 'ssh://git@git.example.com:22/acme/fleet.git' }, true],
    [{ url: `${URL}/`, ref: undefined }, true],
    [{ url: URL, ref: { tag: 'v1' } }, false],
    [{ url: `${URL}-2` }, false],
  ])('with %j, the checkout is used: %s', async (spec, isCheckout) => {
    const root = repositoryWith(files(spec));
    await mustRun('git', ['init', '-q'], { cwd: root });
    await mustRun('git', ['remote', 'add', 'origin', 'git@git.example.com:acme/fleet.git'], { cwd: root });
    const build = await buildRepository(root);
    expect(valueOf(build, 'own') !== undefined).toBe(isCheckout);
    expect(reasonFor(build, 'apps')).toEqual(
      isCheckout ? undefined : expect.stringContaining('--source GitRepository/flux-system/other=DIR'),
    );
  });

  test('--source gives a folder for one', async () => {
    const source = new Map([['GitRepository/flux-system/other', repositoryWith({ 'apps/a.yaml': settings('given') })]]);
    expect(valueOf(await buildRepository(files(), { source }), 'given')).toBeDefined();
  });

  test('what an include would bring is unchecked, not missing', async () => {
    const include = [{ repository: { name: 'other' }, toPath: 'shared' }];
    const build = await buildRepository({
      'clusters/prod/all.yaml': [
        gitRepository(NAMESPACE, 'flux-system', { include }),
        gitRepository(NAMESPACE, 'other', { url: `${URL}-2` }),
        applying('apps', './shared/apps'),
      ],
    });
    expect(reasonFor(build, 'apps')).toContain('shared is included from elsewhere');
  });

  test("an ArtifactGenerator's copies are followed", async () => {
    const copy = [
      { from: '@repo/apps/**', to: '@artifact/base/' },
      { from: '@repo/more/', to: '@artifact/base/' },
    ];
    const generator = {
      apiVersion: 'source.extensions.fluxcd.io/v1beta1',
      kind: 'ArtifactGenerator',
      metadata: { namespace: NAMESPACE, name: 'all' },
      spec: {
        sources: [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }],
        artifacts: [
          { name: 'plain', copy },
          { name: 'merged', copy: [copy[0], { ...copy[0], strategy: 'Merge' }] },
        ],
      },
    };
    const build = await buildRepository({
      'clusters/prod/all.yaml': [
        generator,
        applying('plain', './base/more', from('ExternalArtifact', 'plain')),
        applying('merged', './base', from('ExternalArtifact', 'merged')),
      ],
      'apps/a.yaml': settings('beside'),
      'more/a.yaml': settings('copied'),
    });
    expect(build.objects.at(-1).value.metadata.name).toBe('copied');
    expect(reasonFor(build, 'merged')).toContain('--source ExternalArtifact/flux-system/merged=DIR');
  });
});

test("Flux's version is found in a FluxInstance, and the flag wins", async () => {
  const instance = {
    apiVersion: 'fluxcd.controlplane.io/v1',
    kind: 'FluxInstance',
    metadata: { namespace: NAMESPACE, name: 'flux' },
    spec: { distribution: { version: '2.9.x' } },
  };
  const root = repositoryWith({ 'clusters/prod/apps.yaml': applying('apps', './apps'), 'apps/flux.yaml': instance });
  expect((await buildRepository(root)).fluxVersion).toBe('2.9');
  expect((await buildRepository(root, { fluxVersion: '2.8' })).fluxVersion).toBe('2.8');
});
