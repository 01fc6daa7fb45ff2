import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { changed, diffIn, git, runDiff } from '../support/changes.js';
import { chart, configMapOf, DEPLOYMENT, fromChart, RELEASE_FILE, releaseOf, withRelease } from '../support/charts.js';
import { ENTRY, repositoryWith } from '../support/repository.js';
import {
  APPS_FILE,
  apps,
  configMap,
  deployment,
  kustomization,
  object,
  release,
  source,
} from '../support/small-fleet.js';

const diffOf = async (before, edits, ...flags) => diffIn(await changed(before, edits), ...flags);
const planOf = ({ releases }) =>
  releases.map(({ action, name, reasons }) => `${action} ${name}: ${reasons.join(' | ')}`);
const fieldsOf = ({ objects }, kind) => objects.filter((one) => one.kind === kind).flatMap(({ fields }) => fields);
const tagged = (tag, spec) => ({ [RELEASE_FILE]: releaseOf({ values: { image: { tag } }, ...spec }) });
const FROM_MAP = { valuesFrom: [{ kind: 'ConfigMap', name: 'settings' }] };
const settings = (text, metadata) => ({
  'clusters/prod/settings.yaml': configMap('settings', { 'values.yaml': text }, metadata),
});

describe('the plan', () => {
  test('names the key and its file, and the JSON has the promised form', async () => {
    const diff = await diffOf({ ...chart(), ...tagged('v1') }, tagged('v2'));
    expect(diff).toMatchObject({ status: 0, findings: [], unchecked: [] });
    expect(diff.releases).toEqual([
      {
        cluster: ENTRY,
        namespace: 'default',
        name: 'basket',
        action: 'upgrade',
        reasons: [`image.tag in spec.values (${RELEASE_FILE})`],
      },
    ]);
    expect(fieldsOf(diff, 'Deployment')).toEqual([
      {
        field: 'spec.template.spec.containers[name=app].image',
        before: 'example.com/app:v1',
        after: 'example.com/app:v2',
      },
    ]);
    expect(diff.images).toMatchObject([
      { before: 'example.com/app:v1', after: 'example.com/app:v2', objects: ['Deployment default/basket'] },
    ]);
  });

  test.each([
    [
      {},
      /^upgrade basket: replicaCount in ConfigMap default\/settings, taken at the next interval \(1h\) \(.*settings.yaml\)$/,
    ],
    [{ labels: { 'reconcile.fluxcd.io/watch': 'Enabled' } }, /in ConfigMap default\/settings \(/],
  ])('says when a ConfigMap with %j is taken', async (metadata, line) => {
    const diff = await diffOf(
      { ...withRelease(FROM_MAP), ...settings('replicaCount: 2', metadata) },
      settings('replicaCount: 3', metadata),
    );
    expect(planOf(diff)).toEqual([expect.stringMatching(line)]);
  });

  test('held values say how to take them, and their objects wait', async () => {
    const pinned = releaseOf(FROM_MAP, 'basket', { annotations: { 'fluxgate.dev/pin-values': 'true' } });
    const before = { ...chart(), [RELEASE_FILE]: pinned, ...settings('replicaCount: 2') };
    const diff = await diffOf(before, settings('replicaCount: 3'));
    expect(planOf(diff)).toEqual([expect.stringMatching(/^held .*give fluxgate.dev\/refresh-values a new value/)]);
    expect(diff.objects.find(({ kind }) => kind === 'Deployment').fate).toBe('waits');
    const withChart = await diffOf(before, { ...settings('replicaCount: 3'), ...chart({ version: '1.1.0' }) });
    expect(planOf(withChart)).toEqual([
      expect.stringMatching(/^upgrade basket: chart 1.0.0 to 1.1.0 .* \| replicaCount in ConfigMap/),
    ]);
  });

  test('under Revision there is an upgrade only if there is a commit', async () => {
    const before = withRelease(fromChart({ reconcileStrategy: 'Revision' }));
    expect(planOf(await diffOf(before, {}))).toEqual([]);
    expect(planOf(await diffOf(before, { 'README.md': 'new' }))).toEqual([
      expect.stringMatching(/^upgrade basket: any commit/),
    ]);
  });

  test.each([
    ['{}', /^upgrade .*which fluxgate's webhook passes on/],
    ['stamps: { includes: false }', /^missed .*switch stamps.includes on/],
  ])('an edit that another repository includes, with the policy %s', async (policy, line) => {
    const parent = object(
      'source.toolkit.fluxcd.io/v1',
      'GitRepository',
      'parent',
      {
        spec: {
          interval: '1h',
          url: 'https://git.invalid/parent',
          include: [{ repository: { name: 'flux-system' }, fromPath: 'shared', toPath: 'app/shared' }],
        },
      },
      { namespace: 'flux-system' },
    );
    const spec = fromChart({
      reconcileStrategy: 'Revision',
      sourceRef: { kind: 'GitRepository', name: 'parent', namespace: 'flux-system' },
    });
    const folder = repositoryWith({
      ...chart({ templates: { 'map.yaml': configMapOf(['a: {{ .Files.Get "shared/word" }}']) } }),
      'policy.yaml': policy,
    });
    const flags = [`--source=GitRepository/flux-system/parent=${folder}`, `--policy=${folder}/policy.yaml`];
    const diff = await diffOf(
      { [RELEASE_FILE]: [releaseOf(spec), parent], 'shared/word': 'one' },
      { 'shared/word': 'two' },
      ...flags,
    );
    expect(planOf(diff)).toEqual([expect.stringMatching(line)]);
  });

  test('a release that cannot be rendered is unknown only if the change touches it', async () => {
    const before = apps(release('one'), source('one'), release('two'), source('two'));
    const moved = source('one');
    moved.spec.ref.tag = '2.0.0';
    const diff = await diffOf(before, apps(release('one'), moved, release('two'), source('two')), '--offline');
    expect(planOf(diff)).toEqual([
      expect.stringMatching(
        /^unknown one: it cannot be rendered after the change: cannot fetch.* \| chart 1.0.0 to 2.0.0$/,
      ),
    ]);
  });

  test('a new cluster installs all', async () => {
    expect(planOf(await diffOf({ 'README.md': 'empty' }, withRelease()))).toEqual([
      expect.stringMatching(/^install basket: it is new, with chart app 1.0.0/),
    ]);
  });
});

describe('the objects', () => {
  test('are matched by identity, and so are the entries of their lists', async () => {
    const env = (...names) => deployment('web', { env: names.map((name) => ({ name, value: name })) });
    const diff = await diffOf(
      apps(configMap('a'), configMap('gone'), env('A', 'B')),
      apps(env('NEW', 'A', 'B'), configMap('new'), configMap('a')),
    );
    expect(diff.objects.map(({ change, name }) => `${change} ${name}`).sort()).toEqual([
      'added new',
      'changed web',
      'removed gone',
    ]);
    expect(fieldsOf(diff, 'Deployment')).toEqual([
      { field: 'spec.template.spec.containers[name=web].env[name=NEW]', after: { name: 'NEW', value: 'NEW' } },
    ]);
  });

  test("leave out what differs at each render, and fold the chart's version", async () => {
    const labels = '  labels:\n    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}\n';
    const templates = {
      'map.yaml': configMapOf(
        ['random: {{ randAlpha 16 }}', 'time: "{{ now | unixEpoch }}"', 'count: "{{ .Values.replicaCount }}"'],
        'map',
        labels,
      ),
      'steady.yaml': configMapOf(['a: b'], 'steady', labels),
      'named.yaml': configMapOf(['a: b'], 'job-{{ randAlpha 8 | lower }}'),
    };
    const diff = await diffOf(
      withRelease({}, { templates }),
      withRelease({ values: { replicaCount: 2 } }, { templates, version: '1.1.0' }),
    );
    expect(diff.objects.filter(({ kind }) => kind === 'ConfigMap')).toMatchObject([
      { name: 'map', fields: [{ field: 'data.count' }] },
    ]);
    expect(diff.folded).toBe(2);
  });

  test("show a Secret's change and never its data, in any form", async () => {
    const secret = (password) => ({
      'clusters/prod/secret.yaml': object('v1', 'Secret', 'login', {
        stringData: { 'values.yaml': `password: ${password}` },
      }),
    });
    const before = {
      ...withRelease(
        { valuesFrom: [{ kind: 'Secret', name: 'login' }] },
        { templates: { 'map.yaml': configMapOf(['url: db://{{ .Values.password }}@db']) } },
      ),
      ...secret('first-canary'),
    };
    const root = await changed(before, secret('second-canary'));
    const diff = await diffIn(root);
    expect(fieldsOf(diff, 'Secret')).toMatchObject([{ before: '***', after: '***' }]);
    expect(fieldsOf(diff, 'ConfigMap')).toEqual([{ field: 'data.url', before: 'db://***@db', after: 'db://***@db' }]);
    for (const output of ['text', 'markdown', 'json']) {
      const { stdout } = await runDiff(root, [ENTRY, '--base=HEAD', `--output=${output}`]);
      expect(stdout).toContain('***');
      expect(stdout).not.toContain('canary');
    }
  });

  test('an encrypted Secret changes with its ciphertext, and upgrades the release', async () => {
    const sealed = (data) =>
      object('v1', 'Secret', 'login', {
        stringData: { 'values.yaml': `ENC[AES256_GCM,data:${data},type:str]` },
        sops: { mac: data },
      });
    const own = releaseOf({ valuesFrom: [{ kind: 'Secret', name: 'login' }] });
    const before = {
      ...chart(),
      ...apps(own, sealed('AAAA')),
      [APPS_FILE]: kustomization('apps', { decryption: { provider: 'sops' } }),
    };
    const diff = await diffOf(before, { 'apps/all.yaml': [own, sealed('BBBB')] });
    expect(planOf(diff)).toEqual([expect.stringMatching(/^upgrade basket: encrypted values in Secret default\/login/)]);
    expect(fieldsOf(diff, 'Secret')).toEqual([{ field: 'stringData["values.yaml"]', before: '***', after: '***' }]);
  });

  test.each([
    [
      'a Kustomization',
      { 'apps/all.yaml': 'a: [' },
      /^unknown basket: Kustomization flux-system\/apps does not build after the change/,
    ],
    [
      'a chart',
      { 'app/templates/deployment.yaml': `${DEPLOYMENT}{{ end }}` },
      /^unknown basket: it does not render after the change/,
    ],
  ])('are not shown as removed when %s breaks', async (_, edits, line) => {
    const diff = await diffOf({ ...chart(), ...apps(releaseOf(), configMap('a')) }, edits);
    expect(diff).toMatchObject({ status: 1, objects: [] });
    expect(planOf(diff)).toEqual([expect.stringMatching(line)]);
  });
});

test('a Kustomization that only one side can build is named', async () => {
  const elsewhere = kustomization('apps', { sourceRef: { kind: 'OCIRepository', name: 'apps' } });
  const before = { ...apps(configMap('a')), [APPS_FILE]: [elsewhere, source('apps', { namespace: 'flux-system' })] };
  const diff = await diffOf(before, apps(configMap('a')), '--offline');
  expect(diff.unbuilt).toEqual([
    expect.stringMatching(/^Kustomization flux-system\/apps .* cannot be built before the change/),
  ]);
  expect(diff.objects.map(({ kind }) => kind)).not.toContain('ConfigMap');
});

describe('the command', () => {
  test('prints the plan first, in colour where asked, and touches neither the work tree nor the index', async () => {
    const root = await changed({ ...chart(), ...tagged('v1') }, tagged('v2'));
    const state = async () => [
      readFileSync(join(root, '.git/index')),
      await git(root, '--no-optional-locks', 'status', '--porcelain'),
    ];
    const before = await state();
    const { stdout } = await runDiff(root, [ENTRY, '--base=HEAD']);
    expect(stdout).toMatch(
      /^Plan for clusters\/prod\n {2}upgrade {4}default\/basket\n +image.tag in .*\n\nImages .*\n\nObjects /s,
    );
    expect((await runDiff(root, [ENTRY, '--base=HEAD'], { FORCE_COLOR: '1' })).stdout).toContain(
      '\x1b[32m+   example.com/app:v2',
    );
    expect(await state()).toEqual(before);
  });

  test('reports only new findings, with the exit statuses of check', async () => {
    const before = { ...chart(), ...tagged('v1'), ...apps(configMap('old', { number: 1 })) };
    expect(await diffOf(before, tagged('v2'))).toMatchObject({ status: 0, findings: [] });
    const misspelt = { [RELEASE_FILE]: releaseOf({ values: { replicas: 2 } }) };
    expect(await diffOf(before, misspelt)).toMatchObject({ status: 0, findings: [{ rule: 'values-ignored' }] });
    expect(await diffOf(before, misspelt, '--fail-on=warn')).toMatchObject({ status: 1 });
  });

  test.each([
    [[ENTRY], /pass --base REVISION/],
    [[ENTRY, '--base=absent'], /no commit "absent"/],
    [[ENTRY, ENTRY], /the same folder/],
    [['--base=HEAD', '--values'], /cannot be used with/],
  ])('%j is refused', async (args, message) => {
    expect(await runDiff(await changed(withRelease(), {}), args)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  });
});

describe('two clusters', () => {
  const cluster = (name, folder, values, password) => ({
    [`clusters/${name}/all.yaml`]: [
      releaseOf(
        { ...fromChart({ chart: folder }), values, valuesFrom: [{ kind: 'Secret', name: 'login' }] },
        'basket',
        { namespace: name },
      ),
      object('v1', 'Secret', 'login', { stringData: { 'values.yaml': `password: ${password}` } }, { namespace: name }),
      deployment('web'),
    ],
  });
  const files = {
    ...chart(),
    ...chart({ version: '1.1.0' }, 'next'),
    ...cluster('prod', './app', { replicaCount: 3, image: { tag: 'v1' } }, 'one'),
    ...cluster('staging', './next', { replicaCount: 3, image: { tag: 'v2' } }, 'two'),
  };
  const compare = (...flags) => runDiff(repositoryWith(files), ['clusters/staging', ENTRY, '--root=.', ...flags]);

  test('their charts and images stand side by side, across namespaces', async () => {
    const { status, stdout } = await compare();
    expect(status).toBe(0);
    expect(stdout.replace(/ +/g, ' ').split('\n')).toEqual([
      ' clusters/staging clusters/prod',
      ' Deployment default/web image basket 1 1',
      '* HelmRelease staging/basket chart 1.1.0 1.0.0',
      '* HelmRelease staging/basket image example.com/app v2 v1',
      '',
      '2 of 3 differ.',
      '',
    ]);
  });

  test("--values adds those that differ, a Secret's masked", async () => {
    const { rows } = JSON.parse((await compare('--values', '--output=json')).stdout);
    expect(rows.filter(({ field }) => field.startsWith('values'))).toMatchObject([
      { field: 'values.password', left: '***', right: '***', differs: true },
      { field: 'values.image.tag', left: 'v2', right: 'v1' },
    ]);
    expect((await compare('--output=markdown')).stdout).toContain(
      '| **differs** | `HelmRelease staging/basket` | `chart` | `1.1.0` | `1.0.0` |',
    );
  });
});
