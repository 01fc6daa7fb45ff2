import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../../support/check.js';
import { committed, git } from '../../support/checkout.js';
import { CLI } from '../../support/fluxgate.js';
import { startGitServer } from '../../support/git-server.js';
import { configMap } from '../../support/objects.js';
import { run, startProcess, until } from '../../support/processes.js';
import { program, ROOT } from '../../support/programs.js';
import { applying, repositoryWith } from '../../support/repository.js';

const FLEET = {
  'clusters/prod/sync.yaml': [applying('flux-system', './clusters/prod'), applying('apps', './apps')],
  'apps/a.yaml': configMap('flux-system', 'a', {}),
};
const checking = () => [CLI, 'check', '--build', '-o', 'json', '--cache-dir', folderWith({})];
const hasEnded = async (pid) => !/^\s*[^Z\s]/.test((await run('ps', ['-o', 'stat=', '-p', `${pid}`])).stdout);

/** A PATH on which each of these programs first runs its lines of shell. */
function pathWith(linesByName) {
  const scripts = Object.entries(linesByName).map(([name, lines]) => [
    name,
    `#!/bin/sh\n${lines}\nexec ${program(name)} "$@"\n`,
  ]);
  const folder = folderWith(Object.fromEntries(scripts));
  for (const [name] of scripts) chmodSync(join(folder, name), 0o755);
  return [folder, process.env.PATH].join(delimiter);
}

async function withRemoteBase(options) {
  const server = await startGitServer(options);
  onTestFinished(() => server.stop());
  await server.commit('bases.git', {
    'web/kustomization.yaml': { resources: ['map.yaml'] },
    'web/map.yaml': configMap('flux-system', 'web', {}),
  });
  const resources = ['a.yaml', `${server.urlOf('bases.git')}//web?ref=main`];
  return committed({ ...FLEET, 'apps/kustomization.yaml': { resources }, 'notes.txt': 'one' });
}

describe('the environment', () => {
  const BUILT = { findings: [], unchecked: [], summary: { kustomizations: 2 } };

  test("of a tool has nothing of the caller's but what is stated or named", async () => {
    const logs = folderWith({});
    const tools = ['git', 'kustomize', 'helm', 'flux'];
    const chart = { spec: { chart: './chart', sourceRef: { kind: 'GitRepository', name: 'flux-system' } } };
    const cwd = await committed({
      ...FLEET,
      'apps/release.yaml': {
        apiVersion: 'helm.toolkit.fluxcd.io/v2',
        kind: 'HelmRelease',
        metadata: { name: 'web', namespace: 'flux-system' },
        spec: { interval: '1m', chart },
      },
      'chart/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
    });
    const steering = [
      'GIT_TRACE',
      'GIT_NAMESPACE',
      'KUSTOMIZE_PLUGIN_HOME',
      'HELM_DEBUG',
      'GODEBUG',
      'GH_TOKEN',
      'OTHER',
    ];
    const env = {
      ...process.env,
      ...Object.fromEntries(steering.map((name) => [name, 'of-the-caller'])),
      PATH: pathWith(Object.fromEntries(tools.map((name) => [name, `env >> ${join(logs, name)}`]))),
      FLUXGATE_TOOL_ENV: 'ONE,WANTED',
      WANTED: 'yes',
    };
    await run(process.execPath, checking(), { cwd, env });
    for (const name of tools) {
      expect(readFileSync(join(logs, name), 'utf8')).toContain('WANTED=yes');
      expect(readFileSync(join(logs, name), 'utf8')).not.toContain('of-the-caller');
    }
  });

  test("of a hook does not lead kustomize's git to the user's repository", async () => {
    const root = await withRemoteBase();
    const report = join(folderWith({}), 'report');
    const hook = `#!/bin/sh\n${process.execPath} ${checking().join(' ')} > ${report}\n`;
    writeFileSync(join(root, '.git/hooks/pre-commit'), hook, { mode: 0o755 });
    const linked = join(folderWith({}), 'linked');
    await git(root, 'worktree', 'add', '-q', linked);
    const state = async (cwd) => [await git(cwd, 'ls-files'), readFileSync(join(root, '.git/config'), 'utf8')];
    for (const cwd of [root, linked]) {
      const before = await state(cwd);
      writeFileSync(join(cwd, 'notes.txt'), 'two');
      await git(cwd, 'commit', '-qam', 'Notes');
      expect(await state(cwd)).toEqual(before);
      expect(JSON.parse(readFileSync(report, 'utf8'))).toMatchObject(BUILT);
    }
  });

  test("lets a credential helper of the user's log in for a remote base", async () => {
    const cwd = await withRemoteBase({ login: 'reader:hunter2' });
    const env = {
      ...process.env,
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'credential.helper',
      GIT_CONFIG_VALUE_0: '!f() { echo username=reader; echo password=$BASES_TOKEN; }; f',
      BASES_TOKEN: 'hunter2',
    };
    expect(JSON.parse((await run(process.execPath, checking(), { cwd, env })).stdout)).toMatchObject(BUILT);
  });
});

describe('a killed run', () => {
  test.each(['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGKILL'])(
    'leaves no tool, nothing that one started and no copy after %s',
    async (signal) => {
      const scratch = folderWith({});
      const pidFile = join(folderWith({}), 'pid');
      const PATH = pathWith({ kustomize: `[ "$1" = build ] && { sleep 600 & echo $! > ${pidFile}; wait; }` });
      const options = { cwd: repositoryWith(FLEET), env: { ...process.env, TMPDIR: scratch, PATH } };
      const running = startProcess(process.execPath, checking(), options);
      const pid = await until('kustomize to start', () => Number(readFileSync(pidFile, 'utf8')));
      expect(readdirSync(scratch)).toHaveLength(1);
      await running.stop(signal);
      expect(readdirSync(scratch)).toEqual([]);
      await until('its child to end', () => hasEnded(pid));
    },
  );

  test('ends by Ctrl-C while its own code is busy', async () => {
    const scratch = folderWith({});
    const script = `const { Tools } = await import('./dist/builder/tools.js'); new Tools(1); console.log('busy'); for (;;);`;
    const options = { cwd: ROOT, env: { ...process.env, TMPDIR: scratch } };
    const running = startProcess(process.execPath, ['--input-type=module', '-e', script], options);
    await running.waitFor('its loop', () => running.output().includes('busy'));
    expect(await running.stop('SIGINT')).toBeNull();
    expect(readdirSync(scratch)).toEqual([]);
  });
});
