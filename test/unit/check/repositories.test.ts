import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readSourceFile } from '../../../src/check/source-file.js';
import { buildTree } from '../../../src/check/tree.js';
import { parsePolicy } from '../../../src/engine/policy/parse.js';
import { checkTexts, folderWith, releaseText } from '../../support/check.js';
import { ONLY_GO_PARSES } from '../../support/yaml-dialect.js';

const REQUIRE_ACCOUNT = `customRules:
  - { id: account, kinds: [HelmRelease], path: $.spec.serviceAccountName, required: true, message: m }
`;
const valuesOf = (spec) => readSourceFile({ path: 'a.yaml', text: releaseText(spec) }).manifests[0].value.spec.values;
const placesOf = async (files, policy?) =>
  (await checkTexts(files, policy && parsePolicy(policy, 'p.yaml'))).findings.map(
    ({ file, line, name }) => `${file}:${line} ${name}`,
  );

describe('values are read as kustomize reads them', () => {
  test.each([
    ...ONLY_GO_PARSES,
    ['  values: {a: &x 1, b: &x 2, c: *x}', { a: 1, b: 2, c: 2 }],
    [
      '  values: {a: &a {x: 1, y: 1}, c: {x: 3, <<: [*a, {y: 2, z: 2}]}}',
      { a: { x: 1, y: 1 }, c: { x: 3, y: 1, z: 2 } },
    ],
    ['  values: {a: yes, b: "${B:=1}", c: }', { a: 'yes', b: '${B:=1}', c: null }],
  ])('%j', (spec, values) => {
    expect(valuesOf(spec)).toEqual(values);
  });

  test('__proto__ is a key like any other', () => {
    expect(Object.keys(valuesOf('  values: {__proto__: {a: 1}}'))).toEqual(['__proto__']);
  });
});

describe('objects are found', () => {
  const wrong = (name) => releaseText('  intervall: 1m\n', { name });
  const json = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata: { name: 'j' }, spek: {} };

  test('in several documents, among empty ones and other kinds', async () => {
    const text = `---\n---\n${wrong('a')}---\nkind: Service\n---\njust text\n---\n${wrong('b')}...\n`;
    expect(await placesOf({ 'f.yaml': text })).toEqual(['f.yaml:10 a', 'f.yaml:23 b']);
  });

  test('in Lists, arrays and JSON indented with tabs', async () => {
    const files = {
      'list.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [null, json] }, null, '\t'),
      'array.json': JSON.stringify([json]),
    };
    expect(await placesOf(files)).toEqual(['list.json:12 j', 'array.json:1 j']);
  });

  test('and a field that comes by a merge key is placed where it is written', async () => {
    const text = releaseText('  install: &both\n    retries: 3\n  upgrade:\n    <<: *both\n');
    expect(await placesOf({ 'f.yaml': text })).toEqual(['f.yaml:9 basket', 'f.yaml:9 basket']);
  });
});

describe('skipped', () => {
  test.each([
    ['notFlux', 'apiVersion: apps/v1\nkind: Deployment\n'],
    ['notFlux', '# apiVersion: helm.toolkit.fluxcd.io/v2\nreplicas: 1\n'],
    ['template', `{{- if .Values.enabled }}\n${releaseText()}{{- end }}\n`],
    ['template', releaseText('', { name: '{{ .Values.name }}' })],
    ['template', releaseText('', { name: 'app-{{ include "a: b" . }}' })],
    ['template', releaseText('  values:\n    {{- toYaml .Values.app | nindent 4 }}\n')],
    ['template', `{% if enabled %}\n${releaseText()}{% endif %}\n`],
    ['encrypted', `${releaseText('  typo: ENC[AES256_GCM,data:eA==]\n')}sops:\n  mac: ENC[x]\n`],
  ])('as %s: %j', async (reason, text) => {
    expect(await checkTexts(text)).toMatchObject({ findings: [], summary: { files: 0, skipped: { [reason]: 1 } } });
  });

  test("an encrypted Secret's keys still count, and its ciphertext does not", async () => {
    const secret =
      'apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  url: ENC[AES256_GCM,data:eA==,type:str]\nsops: {mac: x}\n';
    const using = (key) =>
      releaseText(`  valuesFrom:\n    - {kind: Secret, name: db, valuesKey: ${key}, targetPath: db}\n`);
    expect(await placesOf({ 'r.yaml': `${using('url')}---\n${secret}` })).toEqual([]);
    expect(await placesOf({ 'r.yaml': `${using('uri')}---\n${secret}` })).toEqual(['r.yaml:9 basket']);
  });

  test("a chart's template that happens to parse", async () => {
    const file = join(folderWith({ 'Chart.yaml': '' }), 'templates/release.yaml');
    const { summary } = await checkTexts({ [file]: releaseText('', { name: '"{{ .Values.name }}"' }) });
    expect(summary.skipped.template).toBe(1);
  });
});

describe('overlays', () => {
  const overlay = { 'prod/kustomization.yaml': 'resources: [../base]\npatches: [{path: patch.yaml}]' };
  const withAccount = releaseText('  serviceAccountName: deployer\n');

  test('a field may be in the base or in a patch', async () => {
    const lacking = (base, patch) =>
      placesOf({ ...overlay, 'base/app.yaml': base, 'prod/patch.yaml': patch }, REQUIRE_ACCOUNT);
    expect(await lacking(withAccount, releaseText())).toEqual([]);
    expect(await lacking(releaseText(), withAccount)).toEqual([]);
    expect(await lacking(releaseText(), releaseText())).toEqual(['base/app.yaml:5 basket']);
  });

  test('a patch replaces a list whole, so what its entry lacks is lacking', async () => {
    const policy = REQUIRE_ACCOUNT.replace('$.spec.serviceAccountName', '"$.spec.dependsOn[*].namespace"');
    const files = { ...overlay, 'prod/patch.yaml': releaseText('  dependsOn: [{name: db}]\n') };
    expect(await placesOf(files, policy)).toEqual(['prod/patch.yaml:8 basket']);
  });

  test('a folder named like a kustomization is not one', async () => {
    const file = join(folderWith({ 'Kustomization/notes': '' }), 'app.yaml');
    expect(await placesOf({ [file]: releaseText() })).toEqual([]);
  });

  test('a patch is known as one when only it is named', async () => {
    const file = join(folderWith(overlay), 'prod/patch.yaml');
    expect(await placesOf({ [file]: releaseText() }, REQUIRE_ACCOUNT)).toEqual([]);
  });

  test('exemptions go by the namespace that kustomize sets, when all overlays agree', async () => {
    const policy = `${REQUIRE_ACCOUNT}exemptions: [{namespaces: [platform]}]`;
    const files = {
      'base/app.yaml': releaseText(),
      'base/kustomization.yaml': 'namespace: inner\nresources: [app.yaml, .]',
      'one/kustomization.yaml': 'namespace: platform\nresources: [../base]',
    };
    const acyclic = { ...files, 'base/kustomization.yaml': 'namespace: inner\nresources: [app.yaml]' };
    expect(await placesOf(acyclic, policy)).toEqual([]);
    expect(await placesOf({ ...acyclic, 'two/kustomization.yaml': 'resources: [../base]' }, policy)).toHaveLength(1);
    expect(await placesOf(files, policy)).toHaveLength(1);
  });

  test("objects are together in one file or one kustomization's resources", () => {
    const files = {
      'a/one.yaml': `${releaseText('', { name: 'first' })}---\n${releaseText('', { name: 'second' })}`,
      'a/two.yaml': releaseText('', { name: 'listed' }),
      'a/patch.yaml': releaseText('', { name: 'patch' }),
      'a/kustomization.yaml': 'resources: [one.yaml, ./two.yaml]\npatchesStrategicMerge: [patch.yaml]',
      'b/one.yaml': releaseText('', { name: 'elsewhere' }),
    };
    const { related } = buildTree(Object.entries(files).map(([path, text]) => readSourceFile({ path, text })));
    const [first] = related.named('HelmRelease', 'first');
    const together = related.all('HelmRelease').filter((other) => related.together(first, other));
    expect(together.map(({ metadata }) => metadata.name)).toEqual(['first', 'second', 'listed']);
    expect(related.all('Kustomization')).toEqual([]);
  });
});
