import { expect, test } from 'vitest';
import { configMap } from '../../support/objects.js';
import { applying, buildFindings } from '../../support/repository.js';

const settings = configMap('flux-system', 'settings', { a: 'b' });

const good = '- target: {kind: ConfigMap}\n  patch: \'[{"op": "add", "path": "/data/c", "value": "d"}]\'\n';
const failing = (op, path) => good.replace('add', op).replace('/data/c', path);

const findings = (base, spec, files) =>
  buildFindings('build-failed', {
    'clusters/prod/apps.yaml': applying('apps', './apps', spec),
    'apps/kustomization.yaml': `resources: [../base]\npatches:\n${good}`,
    'base/kustomization.yaml': `resources:\n- settings.yaml\n${base}`,
    'base/settings.yaml': settings,
    ...files,
  });

test.each([
  [
    'the second of three patches',
    `patches:\n${good}${failing('replace', '/x/y')}${good}`,
    ':6: the patch cannot replace /x/y',
  ],
  ['a removal', `patches:\n${failing('remove', '/data/x')}`, ':4: the patch cannot remove /data/x'],
  [
    'a patch without its object',
    'patches:\n- patch: "{apiVersion: v1, kind: Secret, metadata: {name: a.b}}"',
    ':4: the patch is for Secret a.b,',
  ],
  ['an object twice', '- ./settings.yaml', ':3: ConfigMap flux-system/settings is in this build twice'],
  ['an unknown field', 'images:\n- name: a\n  tag: b', ':5: kustomize has no field "tag"'],
  ['a tag that is a number', 'images:\n- name: a\n  newTag: 1.20', ':5: newTag cannot be a number'],
  ['a wrong kind', 'kind: kustomization', ':3: the kind of this file must be'],
  ['a wrong version', 'apiVersion: v1', ':3: write apiVersion: kustomize.config.k8s.io/v1beta1'],
  ['a chart', 'helmCharts:\n- name: a', ':4: Flux does not run helmCharts'],
  ['a merge into nothing', 'configMapGenerator:\n- {name: a, behavior: merge}', ':4: no base has a ConfigMap a'],
  [
    'a replacement',
    'replacements:\n- source: {kind: A}\n  targets: [{select: {kind: B}}]',
    ":4: the replacement's source selects no",
  ],
  ['a base that lists its overlay', '- ../apps', ':3: apps leads back to this file'],
])('%s', async (_, base, message) => {
  expect(await findings(base)).toEqual([expect.stringMatching(`^deny base/kustomization.yaml${message}`)]);
});

test("a Kustomization's patch is reported in the Kustomization", async () => {
  const patches = [{ target: { kind: 'ConfigMap' }, patch: '- {op: replace, path: /x/y, value: 1}\n' }];
  expect(await findings('', { patches })).toEqual([expect.stringMatching('^deny clusters/prod/apps.yaml:14: .*/x/y')]);
});

test('a malformed patch gives one finding, not one more for the build', async () => {
  const patches = [{ patch: '- {op: remove, path: /data}\n' }];
  const files = { 'clusters/prod/apps.yaml': applying('apps', './apps', { patches }), 'apps/a.yaml': settings };
  expect(await buildFindings(undefined, files)).toEqual([expect.stringContaining('needs a target')]);
});

test('Flux forgives an unknown field and a number in the file that it edits', async () => {
  const config = 'resources: [../base]\nunknown: 1\nimages: [{name: a, newTag: 1.20, tag: b}]';
  expect(await findings('', {}, { 'apps/kustomization.yaml': config })).toEqual([]);
});

test("a message never quotes a Secret's data", async () => {
  const [finding] = await findings('secretGenerator:\n- {name: a, literals: [hunter2]}');
  expect(finding).toMatch(/^deny base\/kustomization.yaml:4:/);
  expect(finding).not.toContain('hunter2');
});

test.each([
  ['Component', '- ../extra', ':3: a Component is listed under resources'],
  ['Kustomization', 'components:\n- ../extra', ':4: a folder under components is no Component'],
])('a %s in the wrong list, at its entry', async (kind, base, message) => {
  const files = { 'extra/kustomization.yaml': `kind: ${kind}\nresources: []\n` };
  expect(await findings(base, {}, files)).toEqual([expect.stringContaining(`base/kustomization.yaml${message}`)]);
});
