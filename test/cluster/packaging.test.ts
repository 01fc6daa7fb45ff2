import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { expectBrokenChangeFound, writeBrokenChange } from '../support/broken-change.js';
import { startFluxgate } from '../support/fluxgate.js';
import { helmRelease } from '../support/objects.js';
import { mustRun, run, scratchDir } from '../support/processes.js';
import { program, ROOT } from '../support/programs.js';
import { runStep, version } from '../support/publishing.js';

const scratch = scratchDir();
const folder = (name) => {
  mkdirSync(join(scratch.path, name), { recursive: true });
  return join(scratch.path, name);
};
// npm's scripts put the checkout's own tools on PATH, and would hide a missing build dependency.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_ENV)/.test(name),
    ),
  ),
  PATH: [...['kustomize', 'helm', 'flux'].map((name) => dirname(program(name))), ...process.env.PATH.split(':')]
    .filter((dir) => !dir.includes('node_modules'))
    .join(':'),
  npm_config_prefer_offline: 'true',
  RUNNER_TEMP: folder('packed'),
};

let source;
beforeAll(async () => {
  source = folder('source');
  const files = await mustRun('git', ['ls-files', '-co', '--exclude-standard'], { cwd: ROOT });
  for (const file of files.trim().split('\n'))
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(source, file));
  const script = 'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm Test';
  await mustRun('sh', ['-c', script], { cwd: source });
  await writeBrokenChange(folder('fleet'));
});
afterAll(scratch.remove);

async function expectWorkingFrom(from, cwd) {
  await mustRun('npm', ['install', '--no-audit', '--prefix', cwd, from], { cwd, env });
  const fluxgate = join(cwd, 'node_modules/.bin/fluxgate');
  expect(await mustRun(fluxgate, ['--version'], { cwd })).toBe(`${version}\n`);
  expect(await mustRun(fluxgate, ['check', join(source, 'examples/warned.yaml')], { cwd })).toContain('$imagepolicy');
  expect(await mustRun(fluxgate, ['rules', 'patch-pointer'], { cwd })).toContain('Wrong');
  expect(await mustRun(fluxgate, ['proxy', '--help'], { cwd })).toContain('--kubeconfig');
  const withOwnCache = { ...env, XDG_CACHE_HOME: join(cwd, 'cache') };
  await expectBrokenChangeFound((args) => run(fluxgate, args, { cwd: folder('fleet'), env: withOwnCache }));
  const server = await startFluxgate(['--shutdown-delay', '0s'], { command: [fluxgate], cwd });
  try {
    expect((await server.admit(helmRelease('a', 'b', { postRenderers: [] }))).patch).not.toEqual([]);
    expect(await server.process.stop('SIGTERM')).toBe(0);
  } finally {
    await server.stop();
  }
}

test('installed from a git URL, it runs serve and check --build', { timeout: 900_000 }, async () => {
  await expectWorkingFrom(`git+file://${source}`, folder('from-git'));
});

test("installed from the workflow's packed file, it runs serve and check --build", { timeout: 900_000 }, async () => {
  for (const name of ['Install', 'Pack the command']) {
    const { status, stdout, stderr } = await runStep(name, { cwd: source, env });
    expect(status, stdout + stderr).toBe(0);
  }
  await expectWorkingFrom(join(env.RUNNER_TEMP, `fluxgate-${version}.tgz`), folder('from-file'));
});
