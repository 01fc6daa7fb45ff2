import { describe, expect, test } from 'vitest';
import { edit } from '../support/changes.js';
import { committed, git } from '../support/checkout.js';
import { CLI } from '../support/fluxgate.js';
import { run } from '../support/processes.js';
import { applying, CACHE_DIR } from '../support/repository.js';
import { configMap, object, release, source } from '../support/small-fleet.js';

const fluxgate = (cwd, ...args) =>
  run(process.execPath, [CLI, ...args, '--offline', '--cache-dir', CACHE_DIR], { cwd });
async function reportOf(root, ...args) {
  const { status, stdout, stderr } = await fluxgate(root, ...args, '-o', 'json');
  expect(stderr).toBe('');
  const report = JSON.parse(stdout);
  return { status, ...report, found: report.findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`) };
}
const check = (root, ...args) => reportOf(root, 'check', '--build', ...args);
const diff = (root, base = 'HEAD') => reportOf(root, 'diff', '--base', base);

const IGNORE = '# fluxgate: ignore[values-ignored] the next chart reads it';
/** Its first value is on line 9. */
const web = (...values) => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: web, namespace: default }
spec:
  interval: 10m
  chart:
    spec: { chart: ./chart, reconcileStrategy: Revision, sourceRef: { kind: GitRepository, name: flux-system, namespace: flux-system } }
  values:
${values.map((line) => `    ${line}\n`).join('')}`;
const cluster = (name, spec) => ({
  [`clusters/${name}/sync.yaml`]: [applying('flux-system', `./clusters/${name}`), applying('apps', './apps', spec)],
});
const TEMPLATE = `apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data: { size: "{{ .Values.size }}" }
`;
const FLEET = {
  ...cluster('prod'),
  'chart/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
  'chart/values.yaml': 'size: 1',
  'chart/templates/map.yaml': TEMPLATE,
  'apps/web.yaml': web('size: 2'),
};
const fleet = (files) => committed({ ...FLEET, ...files });

describe('in a whole build, a comment', () => {
  test('accepts one finding, once for all clusters', async () => {
    const root = await fleet({ ...cluster('test'), 'apps/web.yaml': web(`colour: blue ${IGNORE}`, 'shape: round') });
    expect(await check(root)).toMatchObject({
      found: ['values-ignored apps/web.yaml:10'],
      ignored: [{ line: 9, reason: 'the next chart reads it', clusters: ['clusters/prod', 'clusters/test'] }],
      summary: { warnings: 1, ignored: 1 },
    });
    expect((await fluxgate(root, 'check', '--build')).stdout).toContain('1 ignored');
  });

  test('is reported if it accepts nothing', async () => {
    const root = await fleet({ 'apps/web.yaml': web(IGNORE, 'size: 2') });
    const report = await check(root, 'clusters/prod', '--fail-on', 'warn');
    expect(report).toMatchObject({ status: 1, found: ['ignore-unused apps/web.yaml:9'] });
    expect(report.findings[0].cluster).toBe('clusters/prod');
  });

  test("accepts a denial in a chart's template", async () => {
    const template = (comment) => `${TEMPLATE}{{- if true }}\nimmutible: true ${comment}\n{{- end }}\n`;
    const root = await fleet({ 'chart/templates/map.yaml': template('') });
    const [{ rule, file }] = (await check(root)).findings;
    expect(file).toBe('chart/templates/map.yaml');
    edit(root, { 'chart/templates/map.yaml': template(`# fluxgate: ignore[${rule}] our fork has it`) });
    expect(await check(root)).toMatchObject({ status: 0, found: [], summary: { ignored: 1 } });
    edit(root, { 'chart/templates/map.yaml': `# fluxgate: ignore[${rule}] our fork has it\n${TEMPLATE}` });
    expect((await check(root)).found).toEqual(['ignore-unused chart/templates/map.yaml:1']);
  });

  test('accepts a finding in the patch of a kustomization.yaml', async () => {
    const config = `resources: [web.yaml]
patches:
  - target: { kind: HelmRelease }
    patch: |
      - op: add
        path: /spec/values
        value:
          colour: blue ${IGNORE}
`;
    const root = await fleet({ 'apps/kustomization.yaml': config });
    expect(await check(root)).toMatchObject({ found: [], summary: { ignored: 1 } });
  });

  test('that accepts a failure leaves the part unchecked, and `build` failing', async () => {
    const root = await fleet({
      'chart/templates/map.yaml': '{{ fail "no" }}',
      'apps/web.yaml': web('size: 2').replace('values:', 'values: # fluxgate: ignore[render-failed] soon'),
    });
    const report = await check(root);
    expect(report).toMatchObject({ status: 0, found: [] });
    expect(report.unchecked).toContainEqual(expect.objectContaining({ name: 'web', cause: 'broken' }));
    expect((await fluxgate(root, 'build')).status).toBe(1);
  });

  test('is needed if one cluster needs it, also one that is left out', async () => {
    const root = await fleet({
      ...cluster('prod', { postBuild: { substitute: { SIZE: '1' } } }),
      ...cluster('test', { postBuild: { substitute: { OTHER: '1' } } }),
      'apps/web.yaml': web('size: ${SIZE} # fluxgate: ignore[variable-undefined] empty for tests'),
    });
    const isOnComment = (finding) => /^(?:ignore-unused|variable-undefined)/.test(finding);
    const all = await check(root);
    expect([all.found.filter(isOnComment), all.summary.ignored]).toEqual([[], 1]);
    expect((await check(root, 'clusters/prod')).found.filter(isOnComment)).toEqual([]);
  });

  const remote = `${JSON.stringify(source('far'))}\n---\n${IGNORE}\n${JSON.stringify(release('far'))}`;
  const custom = `# fluxgate: ignore[field-not-in-schema] new\n${JSON.stringify(object('example.com/v1', 'Thing', 'a'))}`;
  const off = { overrides: [{ namespaces: ['default'], rules: { 'values-ignored': 'off' } }] };
  test.each([
    ['its release is not rendered', { 'apps/far.yaml': remote }],
    ['its kind has no schema', { 'apps/thing.yaml': custom }],
    ['its rule is off there', { 'apps/web.yaml': web(`size: 2 ${IGNORE}`), '.fluxgate.yaml': off }],
    ['its rule is on changes', { 'apps/web.yaml': web('size: 2 # fluxgate: ignore[change-missed] known') }],
    ['the version is unknown', { 'apps/web.yaml': web('size: 2 # fluxgate: ignore[chart-kube-version] known') }],
    [
      'its file is excluded',
      { 'apps/web.yaml': web(`size: 2 ${IGNORE}`), '.fluxgate.yaml': 'build: { exclude: [web.yaml] }' },
    ],
    ['it is text', { 'apps/map.yaml': configMap('docs', { 'README.md': `Write:\n${IGNORE}\n# fluxgate: ignore\n` }) }],
  ])('is not unused where %s', async (_, files) => {
    const { findings } = await check(await fleet(files));
    expect(findings.filter(({ rule }) => rule === 'ignore-unused')).toEqual([]);
  });
});

describe('with a base', () => {
  test('diff says in every format that a comment is added, and not that one has moved', async () => {
    const root = await fleet({ 'apps/web.yaml': web(`shape: round ${IGNORE}`) });
    edit(root, { 'apps/web.yaml': web(`colour: blue ${IGNORE}`, `shape: round ${IGNORE}`) });
    expect(await diff(root)).toMatchObject({
      found: [],
      summary: { ignored: 1 },
      notices: [{ type: 'comment', file: 'apps/web.yaml', line: 9, rules: ['values-ignored'] }],
    });
    for (const format of ['text', 'markdown'])
      expect((await fluxgate(root, 'diff', '--base', 'HEAD', '-o', format)).stdout).toContain(
        'the next chart reads it',
      );
  });

  test('a comment for an old finding is not unused', async () => {
    const root = await fleet({ 'apps/web.yaml': web('colour: blue') });
    edit(root, { 'apps/web.yaml': web(`colour: blue ${IGNORE}`, 'size: 3') });
    expect((await diff(root)).found).toEqual([]);
    expect((await check(root, '--base', 'HEAD')).found).toEqual([]);
  });

  test.each([
    ['is added', ['size: 2'], true],
    ['loses its finding', [IGNORE, 'colour: blue'], true],
    ['was unused before', [IGNORE, 'size: 2'], false],
  ])('an unused one that %s', async (_, before, isNew) => {
    const root = await fleet({ 'apps/web.yaml': web(...before) });
    edit(root, { 'apps/web.yaml': web(IGNORE, 'size: 3') });
    expect((await check(root, '--base', 'HEAD')).findings).toMatchObject([{ rule: 'ignore-unused', new: isNew }]);
    expect((await diff(root)).findings).toHaveLength(isNew ? 1 : 0);
  });

  test('one on what the change leaves alone is not judged', async () => {
    const root = await fleet({ 'apps/web.yaml': web(`colour: blue ${IGNORE}`, `size: 2 ${IGNORE}`) });
    edit(root, { 'apps/map.yaml': configMap('other') });
    expect(await check(root, '--base', 'HEAD')).toMatchObject({ found: [], notices: [] });
  });
});

describe('a deletion', () => {
  const space = (name, comment = '') => `apiVersion: v1\nkind: Namespace\nmetadata: { name: ${name} } ${comment}\n`;
  const RULES = { rules: { 'change-deletes-data': 'deny' } };
  async function deleting(message, settings = RULES) {
    const root = await fleet({ 'apps/space.yaml': space('old'), '.fluxgate.yaml': settings });
    await git(root, 'checkout', '-qb', 'change');
    await git(root, 'rm', '-q', 'apps/space.yaml');
    await git(root, 'commit', '-qm', message);
    await git(root, 'commit', '-q', '--allow-empty', '-m', 'Go on');
    return root;
  }

  test('is accepted by a trailer on any commit of the change, and of no other', async () => {
    const root = await deleting('Drop it\n\nfluxgate-ignore: change-deletes-data it is\n  empty\nSigned-off-by: A');
    expect(await diff(root, 'main')).toMatchObject({
      status: 0,
      found: [],
      summary: { ignored: 1 },
      notices: [{ type: 'trailer', line: 3, rules: ['change-deletes-data'], reason: 'it is empty' }],
    });
    for (const format of ['text', 'markdown'])
      expect((await fluxgate(root, 'diff', '--base', 'main', '-o', format)).stdout).toContain('it is empty');

    edit(root, { 'apps/space.yaml': space('next') });
    await git(root, 'add', '-A');
    await git(root, 'commit', '-qm', 'Add another');
    edit(root, { 'apps/space.yaml': null });
    expect(await diff(root)).toMatchObject({ status: 1, notices: [] });
  });

  test.each([
    ['Fluxgate-Ignore: change-deletes-data', 'malformed'],
    ['Fluxgate-Ignore change-deletes-data empty', 'malformed'],
    ['Fluxgate-Ignore: change-delete-data empty', 'write "change-deletes-data"'],
    ['Fluxgate-Ignore: values-ignored soon', 'only a rule on changes'],
    ['Fluxgate-Ignore: mine please', 'custom rule'],
    ['Fluxgate-Ignore: change-deletes-data empty\n\nMore words.', 'does not take this line for a trailer'],
  ])('is not accepted by %j, which is pointed out', async (trailer, advice) => {
    const customRules = [{ id: 'mine', kinds: ['Bucket'], path: '$.spec', required: true, message: 'a' }];
    const root = await deleting(`Drop it\n\n${trailer}`, { ...RULES, customRules });
    const { status, findings } = await check(root, '--base', 'main');
    const id = (await git(root, 'rev-parse', 'HEAD~')).slice(0, 10);
    expect(findings).toMatchObject([
      { rule: 'change-deletes-data', severity: 'deny' },
      {
        rule: 'ignore-unused',
        severity: 'warn',
        file: `commit ${id}`,
        line: 3,
        message: expect.stringContaining(advice),
      },
    ]);
    expect(status).toBe(1);
  });

  test('is not accepted by a comment that moves up to its line', async () => {
    const kept = space('scratch', '# fluxgate: ignore[change-deletes-data] holds nothing');
    const root = await fleet({ 'apps/space.yaml': `${space('data')}---\n${kept}` });
    edit(root, { 'apps/space.yaml': kept });
    expect((await diff(root)).found).toEqual(['change-deletes-data apps/space.yaml:3']);
    edit(root, { 'apps/space.yaml': space('data') });
    expect(await diff(root)).toMatchObject({ found: [], summary: { ignored: 1 } });
  });
});

describe('an exemption that matches nothing', () => {
  const POLICY = `exemptions:
  - namespaces: [default]
  - namespaces: [gone]
  - { namespaces: [default], names: [gone] }
  - { namespaces: [gone], users: [admin] }
  - groups: [admins]
  - namespaces: [elsewhere] # fluxgate: ignore[ignore-unused] another repository has it
`;

  test('is reported by a whole build', async () => {
    const root = await fleet({ '.fluxgate.yaml': POLICY });
    const lines = ['ignore-unused .fluxgate.yaml:3', 'ignore-unused .fluxgate.yaml:4'];
    expect((await check(root, 'clusters/prod')).found).toEqual(lines);
    edit(root, { 'apps/map.yaml': configMap('other') });
    expect((await check(root, '--base', 'HEAD')).found).toEqual([]);
  });

  test('is not where a cluster is left out, or a chart may render its object', async () => {
    const root = await fleet({
      ...cluster('test'),
      'apps/far.yaml': [source('far'), release('far')],
      'p.yaml': POLICY,
    });
    expect((await check(root, '--policy', 'p.yaml')).found).toEqual(['ignore-unused p.yaml:3']);
    expect((await check(root, '--policy', 'p.yaml', 'clusters/prod')).found).toEqual([]);
  });
});

test("a comment that is a part of a Secret's data is not quoted", async () => {
  const root = await fleet({});
  const comment = (reason) => `# fluxgate: ignore[value-not-string] ${reason}`;
  const secret = (name) => `apiVersion: v1
kind: Secret
metadata: { name: ${name}, namespace: default }
stringData:
  pin: 1234 ${comment('a real comment')}
  patch: |
    a: b ${comment(`tiger-${name}`)}
`;
  edit(root, {
    'apps/kustomization.yaml': {
      resources: ['web.yaml', 'secret.yaml'],
      secretGenerator: [{ name: 'made', namespace: 'default', files: ['config.yaml'] }],
    },
    'apps/secret.yaml': secret('listed'),
    'apps/config.yaml': `a: b ${comment('tiger-generated')}\n`,
    'spare/secret.yaml': secret('unbuilt'),
  });
  const report = await diff(root);
  expect(report.notices.map(({ reason }) => reason).sort()).toEqual([
    ...['***', '***', '***'],
    ...['a real comment', 'a real comment'],
  ]);
  expect(report.ignored).toMatchObject([{ reason: 'a real comment' }]);
  expect(JSON.stringify(report)).not.toContain('tiger');
});

test("nor is a rule's name in one", async () => {
  const root = await fleet({});
  const line = 'a: b # fluxgate: ignore[tiger] some words\n';
  edit(root, {
    'apps/kustomization.yaml': {
      resources: ['web.yaml'],
      secretGenerator: [{ name: 'made', namespace: 'default', files: ['config.yaml'] }],
    },
    'apps/web.yaml': `${web('size: 2')}---
apiVersion: v1
kind: Secret
metadata: { name: listed, namespace: default }
stringData:
  patch: |
    ${line}`,
    'apps/config.yaml': line,
  });
  const plain = await run(process.execPath, [CLI, 'check', 'apps/web.yaml'], { cwd: root });
  expect(plain).toMatchObject({ status: 0, stdout: expect.not.stringContaining('tiger') });
  for (const report of [await diff(root), await check(root)]) expect(JSON.stringify(report)).not.toContain('tiger');
});

describe.each([
  ['build-file-invalid', 'apps', { 'apps/notes.yaml': 'a: b' }],
  ['render-failed', 'web', { 'chart/templates/notes.yaml': '{{ if }}' }],
])('a failure of %s that is not reported', (id, name, broken) => {
  test.each([
    ['its rule is off', { rules: { [id]: 'off' } }],
    ['it is exempt', { exemptions: [{ namespaces: ['*'], rules: [id] }] }],
    ['a custom rule has its id', { customRules: [{ id, kinds: ['Pod'], expression: 'true' }] }],
    ['its file is excluded', { build: { exclude: Object.keys(broken) } }],
  ])('is unchecked where %s', async (_, settings) => {
    const root = await fleet({ '.fluxgate.yaml': settings });
    edit(root, broken);
    const expected = { found: [], unchecked: [{ name, cause: 'broken' }] };
    expect(await check(root)).toMatchObject(expected);
    expect(await diff(root)).toMatchObject(expected);
  });
});
