import { describe, expect, test } from 'vitest';
import {
  chart,
  configMapOf,
  fromChart,
  RELEASE_FILE,
  releaseOf,
  rendered,
  verdictOn,
  withRelease,
} from '../../support/charts.js';
import { verdictOnChange } from '../../support/changes.js';
import { run } from '../../support/processes.js';
import { program } from '../../support/programs.js';
import { repositoryWith } from '../../support/repository.js';

describe("Flux's version is written into a Chart.yaml", () => {
  const templates = { 'a.yaml': configMapOf(['a: "{{ .Chart.Version }} {{ .Chart.AppVersion }}"']) };
  const withMetadata = (text) =>
    withRelease(fromChart({ reconcileStrategy: 'Revision' }), { templates, files: { 'Chart.yaml': text } });
  const START = 'apiVersion: v2\nname: app\n';

  test.each([
    ['with an anchor', `${START}version: &v 1.0.0\nappVersion: *v\n`],
    ['with an alias', `${START}appVersion: &v 1.0.0\nversion: *v\n`],
    ['with the key twice', `${START}version: 0.1.0\nappVersion: 1.0.0\nversion: 1.0.0\n`],
    ['with a block', `${START}version: >-\n  1.0.0\nappVersion: 1.0.0\n`],
    ['in braces', '{apiVersion: v2, name: app,\nversion: 1.0.0, appVersion: 1.0.0}\n'],
  ])('%s', async (_, text) => {
    expect(await rendered(withMetadata(text))).toMatchObject([{ data: { a: '1.0.0+aaaaaaaaaaaa 1.0.0' } }]);
  });

  test('unless that is no YAML', async () => {
    expect(await verdictOn(withMetadata(`${START}a: b: c\n`))).toEqual([
      expect.stringMatching(/^deny chart-invalid: .* line 3.* @ a: b: c$/),
    ]);
  });
});

describe('.helmignore is read as Helm reads it', () => {
  const FILES = ['a.bak', 'x/a.bak', 'x/y/a.bak', 'x/y/b.txt', 'y/b.txt', 'z/x'];
  const templates = {
    'a.yaml': configMapOf(['a: "{{ range $path, $_ := .Files.Glob "[axyz]**" }}{{ $path }} {{ end }}"']),
  };
  const ignoring = (text) => ({ ...Object.fromEntries(FILES.map((path) => [path, 'a'])), '.helmignore': text });

  test.each([
    ...['*.bak', '  *.bak  \r\n', '\ufeff*.bak', ' # **', 'x/', 'x', '/x', 'x/*.bak', '*/b.txt', 'y/b.txt', './x'],
    ...['[a-b].b*', '[!a].b*', '[^a].t*', '\\a.bak', 'x*[', '![^z]*', '*.bak\n!a.bak', '!x/', 'Chart.yaml'],
    ...['**/*.bak', 'x/**', '[.bak', '*.[', 'a*[', '[]', '[a-]', '[-a]', 'x\\'],
  ])('%j', async (text) => {
    const root = repositoryWith(withRelease({}, { templates, files: ignoring(text) }));
    const { status, stdout } = await run(program('helm'), ['template', `${root}/app`]);
    if (status === 0) expect(await rendered(root)).toMatchObject([{ data: { a: /a: "(.*)"/.exec(stdout)[1] } }]);
    else expect(await verdictOn(root)).toEqual([expect.stringMatching(/^deny chart-invalid: /)]);
  });

  test('in a dependency too, and the finding is at the line', async () => {
    const files = {
      ...withRelease({}, { dependencies: [{ name: 'db', version: '1.x', repository: 'file://../db' }] }),
      ...chart({ name: 'db', templates: {}, files: { '.helmignore': '*.tmp\n**/*.bak\n' } }, 'db'),
    };
    expect(await verdictOn(files)).toEqual([expect.stringMatching(/^deny chart-invalid: .* @ \*\*\/\*.bak$/)]);
  });
});

describe('what several releases lack is one finding', () => {
  const naming = (spec, ...names) => names.map((name) => releaseOf(fromChart(spec), name));
  const ABSENT = { chart: './absent' };

  test.each([
    ['chart-not-found', ABSENT],
    ['chart-invalid', { valuesFiles: ['app/values.yaml', 'absent.yaml'], reconcileStrategy: 'Revision' }],
  ])('%s', async (rule, spec) => {
    expect(await verdictOn({ ...chart(), [RELEASE_FILE]: naming(spec, 'a', 'b', 'c') })).toEqual([
      expect.stringMatching(new RegExp(`^deny ${rule}: .*\\(also for default/b, default/c\\) @`)),
    ]);
  });

  test('but two folders are two', async () => {
    const releases = [...naming(ABSENT, 'a'), ...naming({ chart: './other' }, 'b')];
    expect(await verdictOn({ [RELEASE_FILE]: releases })).toHaveLength(2);
  });

  test('a suspended release hides no denial', async () => {
    const releases = [releaseOf({ suspend: true, ...fromChart(ABSENT) }, 'a'), ...naming(ABSENT, 'b')];
    expect(await verdictOn({ [RELEASE_FILE]: releases })).toContainEqual(expect.stringMatching(/^deny /));
  });

  test('an old one hides no new one', async () => {
    const [before, after] = [naming(ABSENT, 'a'), naming(ABSENT, 'a', 'b')].map((all) => ({ [RELEASE_FILE]: all }));
    expect(await verdictOnChange(before, after)).toContainEqual(expect.stringMatching(/^deny /));
  });
});

describe('nothing follows about the form of values that are unknown', () => {
  const CIPHERTEXT = 'ENC[AES256_GCM,data:zd2s,iv:nxVR,tag:cdF4,type:str]';
  const holder = (kind, rest) => ({ apiVersion: 'v1', kind, metadata: { name: 'own', namespace: 'default' }, ...rest });
  const applier = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name: 'apps', namespace: 'flux-system' },
    spec: {
      ...{ interval: '1h', path: './apps', prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' } },
      decryption: { provider: 'sops' },
      postBuild: { substituteFrom: [{ kind: 'Secret', name: 'elsewhere', optional: true }], substitute: { A: 'a' } },
    },
  };

  test.each([
    ['SOPS', holder('Secret', { stringData: { 'values.yaml': CIPHERTEXT }, sops: { mac: CIPHERTEXT } }), undefined],
    [
      'SOPS, at a path',
      holder('Secret', { stringData: { 'values.yaml': CIPHERTEXT }, sops: { mac: CIPHERTEXT } }),
      'a',
    ],
    ['a variable', holder('ConfigMap', { data: { 'values.yaml': '${ALL}\n' } }), undefined],
  ])('%s', async (_, source, targetPath) => {
    const release = releaseOf({ valuesFrom: [{ kind: source.kind, name: 'own', targetPath }] });
    const ofChart = { templates: { 'a.yaml': configMapOf(['a: {{ toJson .Values | quote }}']) } };
    const files = { ...chart(ofChart), 'clusters/prod/apps.yaml': applier, 'apps/all.yaml': [release, source] };
    expect((await verdictOn(files)).filter((line) => / values-/.test(line))).toEqual([]);
  });
});
