import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { preflight } from '../../../src/check/built/preflight.js';
import { defaultPolicy } from '../../../src/engine/policy/default.js';
import { folderWith } from '../../support/check.js';
import { program } from '../../support/programs.js';
import { checkRepository, inRepository, repositoryWith } from '../../support/repository.js';
import { apps, configMap } from '../../support/small-fleet.js';

/** Until the test ends, kustomize runs this line before each build of `apps`. Gives the flags for an empty cache. */
function beforeEachBuild(line) {
  const script = `#!/bin/sh\ncase "$4" in */apps) ${line} ;; esac\nexec '${program('kustomize')}' "$@"\n`;
  const folder = folderWith({ kustomize: script });
  chmodSync(join(folder, 'kustomize'), 0o755);
  const before = process.env.PATH;
  process.env.PATH = folder + delimiter + before;
  onTestFinished(() => void (process.env.PATH = before));
  return { cacheDir: join(folder, 'cache') };
}

async function checked(files) {
  const log = join(folderWith({}), 'log');
  const { findings } = await checkRepository(files, beforeEachBuild(`echo >> '${log}'`));
  return { builds: readFileSync(log).length, findings: findings.map(({ rule, file }) => `${rule} ${file}`) };
}

const setting = (target, value) => ({ target, patch: JSON.stringify([{ op: 'add', path: '/data/port', value }]) });
const withConfig = (config, ...objects) => ({
  ...apps(...objects),
  'apps/kustomization.yaml': { resources: ['all.yaml'], ...config },
});
const BASKET = { kind: 'ConfigMap', name: 'basket' };

test('a patched and renamed path without a finding is built once', async () => {
  const files = withConfig({ namePrefix: 'prod-', patches: [setting(BASKET, '80')] }, configMap('basket'));
  expect(await checked(files)).toEqual({ builds: 1, findings: [] });
});

test('a finding that its manifest explains needs no second build', async () => {
  const files = withConfig({ patches: [setting(BASKET, '80')] }, configMap('basket'), configMap('search', { port: 1 }));
  expect(await checked(files)).toEqual({ builds: 1, findings: ['value-not-string apps/all.yaml'] });
});

test('a finding that a patch causes takes a second build, and points at the patch', async () => {
  const files = withConfig({ patches: [setting(BASKET, 80)] }, configMap('basket'));
  expect(await checked(files)).toEqual({ builds: 2, findings: ['value-not-string apps/kustomization.yaml'] });
});

test("an object that has taken another's name is traced to its own file", async () => {
  const rename = (name, value) => ({
    target: { name, labelSelector: `app=${name}` },
    patch: JSON.stringify([{ op: 'replace', path: '/metadata/name', value }]),
  });
  const labelled = (name, data) => configMap(name, data, { labels: { app: name } });
  const config = { resources: ['all.yaml', 'next.yaml'], patches: [rename('basket', 'old'), rename('next', 'basket')] };
  const files = { ...withConfig(config, labelled('basket')), 'apps/next.yaml': labelled('next', { port: 80 }) };
  expect((await checked(files)).findings).toEqual(['value-not-string apps/next.yaml']);
});

test("a base's target is not satisfied by a manifest of the folder that uses it", async () => {
  const files = {
    ...withConfig({ resources: ['all.yaml', '../base'] }, configMap('basket')),
    'base/kustomization.yaml': { resources: ['all.yaml'], patches: [setting(BASKET, '80')] },
    'base/all.yaml': configMap('search'),
  };
  expect((await checked(files)).findings).toEqual(['patch-selects-nothing base/kustomization.yaml']);
});

test('a second build that the machine fails is a failure of the run', async () => {
  const root = repositoryWith(withConfig({ patches: [setting(BASKET, 80)] }, configMap('basket')));
  const flags = beforeEachBuild(`! grep -q originAnnotations "$4/kustomization.yaml" || kill -9 $$`);
  const failures = await inRepository(root, flags, async (workspace) => {
    await preflight({ workspace, policy: defaultPolicy });
    return [...workspace.failures];
  });
  expect(failures).toEqual([expect.stringMatching(/^kustomize ended with status/)]);
});
