import { expect, test } from 'vitest';
import { configMap } from '../../support/objects.js';
import { buildFindings, checkRepository } from '../../support/repository.js';

const settings = configMap('flux-system', 'settings', { a: 'b' });

const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n';

test.each([
  ['values.yaml', 'replicas: 2', ':1: this is no Kubernetes object, as it has no kind'],
  ['list.yml', '- a\n- b', ':1: .*is not a mapping'],
  ['second.yaml', `${HEAD}---\napiVersion: v1\nkind: Secret`, ':6: .*has no metadata.name'],
  ['indent.yaml', `${HEAD} data: {}`, ':5: '],
  ['twice.yaml', `${HEAD}  name: b`, ':5: this key is repeated'],
  [
    'number.yaml',
    `${HEAD}---\n${HEAD.replace('name: a', 'name: b')}data:\n  9000: web`.replaceAll('\n', '\r\n'),
    ':11: this key is read as a number',
  ],
  ['base/kustomization.yaml', 'resources: [a\n', ':1: '],
])('%s', async (name, text, message) => {
  const files = { 'clusters/prod/settings.yaml': settings, [`clusters/prod/${name}`]: text };
  expect(await buildFindings(undefined, files)).toEqual([
    expect.stringMatching(`^deny clusters/prod/${name}${message}`),
  ]);
});

test('Flux passes over JSON, comments and empty files', async () => {
  const files = { 'settings.yaml': settings, 'a.json': '{"a": 1}', 'empty.yaml': '', 'note.yaml': '# later\n---\n' };
  const inEntry = Object.entries(files).map(([name, content]) => [`clusters/prod/${name}`, content]);
  expect(await buildFindings(undefined, Object.fromEntries(inEntry))).toEqual([]);
});

test("a repeated key that only a component's step trips on is found in its own file", async () => {
  const { findings } = await checkRepository({
    'clusters/prod/kustomization.yaml': { resources: ['map.yaml'], components: ['../../extra'] },
    'clusters/prod/map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\ndata:\n  a: b\n  a: c\n',
    'extra/kustomization.yaml': {
      apiVersion: 'kustomize.config.k8s.io/v1alpha1',
      kind: 'Component',
      patches: [{ target: { kind: 'ConfigMap' }, patch: '- { op: add, path: /data/x, value: z }' }],
    },
  });
  expect(findings).toMatchObject([{ rule: 'build-file-invalid', file: 'clusters/prod/map.yaml', line: 6 }]);
});
