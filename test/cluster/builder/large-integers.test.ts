import { expect, test } from 'vitest';
import { changed, runDiff } from '../../support/changes.js';
import { configMapOf, rendered, verdictOn, withRelease } from '../../support/charts.js';
import { CLI } from '../../support/fluxgate.js';
import { run } from '../../support/processes.js';
import { applying, CACHE_DIR, ENTRY, repositoryWith } from '../../support/repository.js';

// 2^53 + 1, the first that a JavaScript number rounds.
const ODD = '9007199254740993';
const LARGEST = '9223372036854775807';
const SEALED = 'ENC[AES256_GCM,data:zd2s,iv:nxVR,tag:cdF4,type:str]';

const account = (id, more = '') =>
  `apiVersion: example.com/v1\nkind: Account\nmetadata: { name: one, namespace: default }\nspec:\n  id: ${id}\n${more}`;
const applied = (manifest, spec, others) => ({
  'clusters/prod/apps.yaml': applying('apps', './apps', spec),
  'apps/account.yaml': manifest,
  ...others,
});
const patches = [{ target: { kind: 'Account' }, patch: account(ODD) }];
const map = (data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'own', namespace: 'default' }, data });
const printing = (id) => ({ templates: { 'a.yaml': account(id) } });
const atPath = (text) => [
  { valuesFrom: [{ kind: 'ConfigMap', name: 'own', targetPath: 'id' }] },
  map({ 'values.yaml': text }),
];

test.each([
  ['a manifest', applied(account(ODD))],
  ['the largest', applied(account(LARGEST)), LARGEST],
  ['a negative one', applied(account(`-${ODD}`)), `-${ODD}`],
  ['one in hexadecimal', applied(account('0x20000000000001'))],
  ['a variable', applied(account('${ID}'), { postBuild: { substitute: { ID: ODD } } })],
  ['an encrypted object', applied(account(ODD, `sops:\n  mac: ${SEALED}\n`), { decryption: { provider: 'sops' } })],
  [
    'a plugin',
    applied(
      account(1),
      {},
      {
        'apps/kustomization.yaml': 'resources: [account.yaml]\ntransformers: [count.yaml]',
        'apps/count.yaml': `apiVersion: builtin\nkind: ReplicaCountTransformer\nmetadata: { name: count }\nreplica: { name: one, count: ${ODD} }\nfieldSpecs: [{ path: spec/id }]`,
      },
    ),
  ],
  ['a template', withRelease({}, printing(ODD))],
  ['a patch', applied(account(1), { patches })],
  ['a post-renderer', withRelease({ postRenderers: [{ kustomize: { patches } }] }, printing(1))],
  [
    'an object that a post-renderer selects',
    withRelease(
      {
        postRenderers: [
          {
            kustomize: {
              patches: [
                { target: { kind: 'Account' }, patch: '{ kind: Account, metadata: { name: one, labels: { a: b } } }' },
              ],
            },
          },
        ],
      },
      printing(ODD),
    ),
  ],
  ['a targetPath', withRelease(atPath(ODD)[0], printing('{{ .Values.id }}'), atPath(ODD)[1])],
  ['a list at a targetPath', withRelease(atPath(ODD)[0], printing('{{ last .Values.id }}'), atPath(`{a,${ODD}}`)[1])],
])('build keeps the digits of %s', async (_, files, digits = ODD) => {
  const cwd = repositoryWith(files);
  const build = async (format) =>
    (await run(process.execPath, [CLI, 'build', ENTRY, `--cache-dir=${CACHE_DIR}`, '--output', format], { cwd }))
      .stdout;
  expect(await build('yaml')).toContain(` id: ${digits}\n`);
  expect(await build('json')).toContain(`"id": ${digits}\n`);
});

test.each(['text', 'markdown', 'json'])('diff shows a change in the last digit, as %s', async (format) => {
  const root = await changed(applied(account(ODD)), { 'apps/account.yaml': account('9007199254740992') });
  const { stdout } = await runDiff(root, [ENTRY, '--base=HEAD', `--output=${format}`]);
  expect(stdout).toMatch(new RegExp(` ${ODD}\\b[^]* 9007199254740992\\b`));
});

test('the rules take it for a whole number', async () => {
  const definition = (id) =>
    `apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: { name: accounts.example.com }\n` +
    `spec: { group: example.com, scope: Namespaced, names: { kind: Account, plural: accounts }, versions: [{ name: v1, served: true, storage: true, ` +
    `schema: { openAPIV3Schema: { type: object, properties: { spec: { type: object, properties: { id: ${id} } } } } } }] }`;
  const under = (id) => verdictOn(applied(account(ODD), {}, { 'apps/definition.yaml': definition(id) }));
  expect(
    await verdictOn(
      applied(account(LARGEST), {}, { 'apps/definition.yaml': definition(`{ type: integer, maximum: ${LARGEST} }`) }),
    ),
  ).toEqual([]);
  const rule = `x-kubernetes-validations: [{ rule: "self % 2 == 1" }]`;
  expect(await under(`{ type: integer, maximum: ${LARGEST}, ${rule} }`)).toEqual([]);
  expect(await under('{ type: integer, maximum: 5 }')).toEqual([expect.stringMatching(/^deny .*at most 5/)]);
  expect(await under('{ type: string }')).toEqual([expect.stringMatching(/^deny .*as a number/)]);
});

test('one at a targetPath is warned of, unless it is quoted', async () => {
  const verdictFor = (text) => verdictOn(withRelease(atPath(text)[0], {}, atPath(text)[1]));
  expect(await verdictFor(ODD)).toContainEqual(expect.stringMatching(/^warn values-unquoted: .*without end/));
  expect(await verdictFor(`"${ODD}"`)).not.toContainEqual(expect.stringMatching(/values-unquoted/));
});

test('Helm rounds one in the values, which is said', async () => {
  const files = withRelease(
    { values: { id: BigInt(ODD) } },
    { templates: { 'a.yaml': configMapOf(['a: "{{ int64 .Values.id }}"']) } },
  );
  expect(await rendered(files)).toMatchObject([{ data: { a: '9007199254740992' } }]);
  expect(await verdictOn(files)).toEqual([expect.stringMatching(/^warn values-unquoted: .*other digits/)]);
});
