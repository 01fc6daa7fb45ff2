import { expect, test } from 'vitest';
import { configMap } from '../../support/objects.js';
import { applying, buildFindings } from '../../support/repository.js';

const settings = configMap('flux-system', 'settings', { a: 'b' });

const findings = (config, files, spec) =>
  buildFindings('build-input-missing', {
    'clusters/prod/apps.yaml': applying('apps', './apps', spec),
    'apps/kustomization.yaml': config,
    'apps/settings.yaml': settings,
    ...files,
  });

test.each([
  ['a resource', 'resources:\n- settings.yaml\n- setings.yaml', ':3: .*write "settings.yaml"'],
  ['a resource under a key in capitals', 'Resources: [absent.yaml]', ':1: apps/absent.yaml does not exist'],
  ['a patch', 'patches:\n- target: {kind: A}\n  path: absent.yaml', ':3: apps/absent.yaml does not'],
  ["a generator's file", 'configMapGenerator:\n- name: a\n  files: [key=absent]', ':3: apps/absent does not'],
  ['an image, which Flux leaves out', 'configMapGenerator: [{name: a, files: [logo.png]}]', ':1: .*ignore rules'],
  ['a folder without a kustomization', 'resources: [../plain]', ':1: plain has no kustomization.yaml'],
  ['a path above the root', 'resources: [../../apps/settings.yaml]', ':1: .*outside the source'],
  ['an absolute path', 'secretGenerator: [{name: a, envs: [/absent]}]', ':1: /absent is outside the source'],
  ['a local Git URL', 'resources: ["file:///absent//base"]', ':1: .*outside the source'],
])('%s', async (_, config, message) => {
  const files = { 'apps/logo.png': 'image', 'plain/a.yaml': settings };
  expect(await findings(config, files)).toEqual([expect.stringMatching(`^deny apps/kustomization.yaml${message}`)]);
});

test("a Kustomization's component is reported there, unless it may be missing", async () => {
  const spec = { components: ['../absent'] };
  expect(await findings('resources: []', {}, spec)).toEqual([
    expect.stringMatching('^deny clusters/prod/apps.yaml:14:'),
  ]);
  expect(await findings('resources: []', {}, { ...spec, ignoreMissingComponents: true })).toEqual([]);
});
