import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { changed, git } from '../../support/changes.js';
import { gitRepository } from '../../support/objects.js';
import { applying, buildRepository, inRepository, repositoryWith } from '../../support/repository.js';
import { configMap, findingsIn, object } from '../../support/small-fleet.js';

const UPSTREAM = 'https://git.example.com/team/fleet';
const ofFleet = (name, path, spec) =>
  applying(name, path, { sourceRef: { kind: 'GitRepository', name: 'fleet' }, ...spec });
const fleet = (spec) => gitRepository('flux-system', 'fleet', { url: UPSTREAM, ...spec });
const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, one]) => [`${folder}/${path}`, one]));
const namesIn = ({ kustomizations }) => kustomizations.map(({ value }) => value.metadata.name);

const OWN_ROOT = {
  'clusters/prod/root.yaml': [fleet(), ofFleet('cluster', './clusters/prod'), ofFleet('apps', './apps')],
  'apps/a.yaml': configMap('a'),
};
const BOOTSTRAPPED = { 'clusters/dev/sync.yaml': applying('flux-system', './clusters/dev') };

async function cloneWith(files, origin = UPSTREAM) {
  const root = await changed(files, {});
  await git(root, 'remote', 'add', 'origin', origin);
  return root;
}

/** Each entry as `ROOT ENTRY`, for a run at the top of a clone. */
async function foundIn(files, entries = []) {
  const top = await cloneWith(files);
  const before = process.cwd();
  process.chdir(top);
  try {
    const list = ({ root, entries: found }) => found.map((entry) => `${relative(top, root) || '.'} ${entry}`);
    return await inRepository(top, { root: undefined, entries }, list);
  } finally {
    process.chdir(before);
  }
}

describe('an entry is found', () => {
  test.each([
    ['by a root of any name', OWN_ROOT, ['. clusters/prod']],
    ["beside bootstrap's", { ...OWN_ROOT, ...BOOTSTRAPPED }, ['. clusters/dev', '. clusters/prod']],
    ['in flow style', { 'c/root.yaml': JSON.stringify(ofFleet('cluster', './c')) }, ['. c']],
    [
      'where it does not build',
      { ...OWN_ROOT, 'clusters/prod/kustomization.yaml': { resources: ['absent'] } },
      ['. clusters/prod'],
    ],
    ['at the top, by its source', { 'root.yaml': [fleet(), ofFleet('cluster', './')] }, ['. .']],
    ['below a subfolder', below('deploy/k8s', OWN_ROOT), ['deploy/k8s clusters/prod']],
    ["below a subfolder, by bootstrap's name", below('k8s', BOOTSTRAPPED), ['k8s clusters/dev']],
  ])('%s', async (_, files, expected) => {
    expect(await foundIn(files)).toEqual(expected);
  });

  test('by its folder, with the subfolder that its source starts at', async () => {
    expect(await foundIn(below('k8s', OWN_ROOT), ['k8s/clusters/prod'])).toEqual(['k8s clusters/prod']);
  });

  test('also where it only lists a base', async () => {
    const files = {
      'base/root.yaml': OWN_ROOT['clusters/prod/root.yaml'],
      'clusters/prod/kustomization.yaml': { resources: ['../../base'] },
      'base/kustomization.yaml': { resources: ['root.yaml'] },
    };
    const instance = object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', {
      spec: { sync: { path: 'clusters/prod' } },
    });
    expect(await foundIn(below('k8s', { ...files, 'flux.yaml': instance }), ['k8s/clusters/prod'])).toEqual([
      'k8s clusters/prod',
    ]);
  });

  test('outside Git, under any name', async () => {
    const root = repositoryWith(OWN_ROOT);
    expect(await inRepository(root, { root: undefined }, (workspace) => join(workspace.root))).toBe(root);
  });

  test('but not below two subfolders at once', async () => {
    await expect(foundIn({ ...below('a', OWN_ROOT), ...below('b', OWN_ROOT) })).rejects.toThrow('--root: a, or b');
  });
});

describe('no entry is a Kustomization', () => {
  test.each([
    [
      'that only lies in its path',
      { 'web/ks.yaml': ofFleet('web', './web'), 'web/kustomization.yaml': { resources: [] } },
    ],
    ['that is a base without a path', { 'base/ks.yaml': ofFleet('base', undefined) }],
    ['that another one applies too', { 'apps/web/ks.yaml': ofFleet('web', './apps/web') }],
    [
      "of another repository's top folder",
      { 'clusters/prod/b.yaml': applying('b', './', { sourceRef: { kind: 'GitRepository', name: 'b' } }) },
    ],
  ])('%s', async (_, files) => {
    expect(await foundIn({ ...OWN_ROOT, ...files })).toEqual(['. clusters/prod']);
  });
});

describe('the root', () => {
  const FORK = 'https://git.example.com/someone/copy';

  test('of a fork has no implied one beside it', async () => {
    expect(namesIn(await buildRepository(await cloneWith(OWN_ROOT, FORK)))).toEqual(['cluster', 'apps']);
  });

  test("is implied where the others use its source, and one builds another repository's folder of that name", async () => {
    const files = { ...OWN_ROOT, 'clusters/prod/more.yaml': applying('more', './apps') };
    expect(namesIn(await buildRepository(await cloneWith(files, FORK)))[0]).toBe('flux-system');
  });

  test("builds under its source's ignore rules", async () => {
    const files = {
      'clusters/prod/root.yaml': [fleet({ ignore: 'stray.yaml' }), ofFleet('cluster', './clusters/prod')],
      'clusters/prod/stray.yaml': 'a: 1',
    };
    expect(await findingsIn(files)).toEqual([]);
  });

  const patching = (path, value) => {
    const patches = [{ target: { kind: 'Kustomization' }, patch: JSON.stringify([{ op: 'add', path, value }]) }];
    return { 'clusters/prod/root.yaml': ofFleet('cluster', './clusters/prod', { patches }) };
  };

  test('decrypts, if its own patch says so', async () => {
    const text = 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]';
    const secret = object('v1', 'Secret', 'a', { data: { a: text }, sops: { mac: text } });
    const files = { ...patching('/spec/decryption', { provider: 'sops' }), 'clusters/prod/a.yaml': secret };
    expect(await findingsIn(files)).toEqual([]);
  });

  test('is listed as unchecked if its patches take themselves away', async () => {
    const { unchecked } = await buildRepository(patching('/spec/patches', []));
    expect(unchecked).toMatchObject([{ name: 'cluster', reason: expect.stringContaining('its own patches') }]);
  });
});
