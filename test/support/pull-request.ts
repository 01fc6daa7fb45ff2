import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { folderWith } from './check.js';
import { mustRun } from './processes.js';
import { applying, textsOf } from './repository.js';
import { sourceOf } from './runner-logins.js';

const IDENTITY = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];

export const configMapText = (name, value) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name}, namespace: default }\ndata: { a: ${value} }\n`;

/** A change of each verdict. */
export const SOUND = { 'apps/added.yaml': configMapText('added', 'text') };
export const DENIED = { 'apps/added.yaml': configMapText('added', '1') };
export const WARNED = { 'clusters/prod/apps.yaml': applying('apps', './apps', { dependsOn: [{ name: 'gone' }] }) };

const FLEET = {
  'clusters/prod/sync.yaml': [
    sourceOf('GitRepository', 'flux-system', { url: 'https://git.example.com/team/fleet', ref: { branch: 'main' } }),
    applying('flux-system', './clusters/prod'),
  ],
  'clusters/prod/apps.yaml': applying('apps', './apps'),
  // An old fault, which no pull request is to blame for.
  'apps/old.yaml': configMapText('old', '1'),
};

/** A forge's repository with a pull request of two commits, while main has gone on and gained a fault of its own. */
export async function forgeWith(change, before = {}) {
  const origin = folderWith({});
  const gitIn = async (cwd, ...args) => (await mustRun('git', [...IDENTITY, ...args], { cwd })).trim();
  const git = (...args) => gitIn(origin, ...args);
  async function commit(files) {
    for (const [path, text] of Object.entries(textsOf(files))) {
      mkdirSync(dirname(join(origin, path)), { recursive: true });
      writeFileSync(join(origin, path), text);
    }
    await git('add', '-A');
    await git('commit', '-q', '--allow-empty', '-m', 'Change');
    return git('rev-parse', 'HEAD');
  }
  await git('init', '-q', '-b', 'main');
  const start = await commit({ ...FLEET, ...before });
  await git('checkout', '-q', '--detach');
  await commit(change);
  const head = await commit({});
  await git('update-ref', 'refs/pull/1/head', head);
  await git('checkout', '-q', 'main');
  const main = await commit({ 'apps/later.yaml': configMapText('later', '1') });
  await git('checkout', '-q', '--detach');
  await git('merge', '-q', '--no-edit', head);
  await git('update-ref', 'refs/pull/1/merge', 'HEAD');
  const merge = await git('rev-parse', 'HEAD');

  /** A detached clone, as a runner makes it. Unless it is `whole` it has this one commit, and no branch. */
  async function clone(revision, { whole = false } = {}) {
    const folder = folderWith({});
    await gitIn(folder, 'init', '-q');
    await gitIn(folder, 'remote', 'add', 'origin', `file://${origin}`);
    const extent = whole ? ['+refs/heads/*:refs/remotes/origin/*'] : ['--depth=1'];
    await gitIn(folder, 'fetch', '-q', 'origin', revision, ...extent);
    await gitIn(folder, 'checkout', '-q', '--detach', revision);
    return folder;
  }
  return { start, head, main, merge, clone };
}
