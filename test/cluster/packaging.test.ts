import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startFluxgate } from '../support/fluxgate.js';
import { helmRelease } from '../support/objects.js';
import { mustRun, scratchDir } from '../support/processes.js';
import { ROOT } from '../support/programs.js';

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
  PATH: process.env.PATH.split(':')
    .filter((dir) => !dir.includes('node_modules'))
    .join(':'),
};

let source;
beforeAll(async () => {
  source = folder('source');
  const files = await mustRun('git', ['ls-files', '-co', '--exclude-standard'], { cwd: ROOT });
  for (const file of files.trim().split('\n'))
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(source, file));
});
afterAll(scratch.remove);

async function expectWorking(command, cwd, options) {
  const [program, ...args] = command;
  expect(await mustRun(program, [...args, 'check', join(source, 'examples/warned.yaml')], { cwd })).toContain(
    '$imagepolicy',
  );
  expect(await mustRun(program, [...args, 'rules', 'patch-pointer'], { cwd })).toContain('Wrong');
  expect(await mustRun(program, [...args, 'proxy', '--help'], { cwd })).toContain('--kubeconfig');
  const server = await startFluxgate(['--shutdown-delay', '0s'], { command, cwd, ...options });
  try {
    expect((await server.admit(helmRelease('a', 'b', { postRenderers: [] }))).patch).not.toEqual([]);
    expect(await server.process.stop('SIGTERM')).toBe(0);
  } finally {
    await server.stop();
  }
}

test('installs from a git URL and from npm pack', { timeout: 900_000 }, async () => {
  const script = 'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm Test';
  await mustRun('sh', ['-c', script], { cwd: source });
  await mustRun('npm', ['ci', '--prefer-offline', '--ignore-scripts'], { cwd: source, env });
  await mustRun('npm', ['pack', '--pack-destination', folder('packed')], { cwd: source, env });

  for (const [name, from] of Object.entries({
    git: `git+file://${source}`,
    pack: join(folder('packed'), readdirSync(folder('packed'))[0]),
  })) {
    const cwd = folder(name);
    await mustRun('npm', ['install', '--prefer-offline', '--prefix', cwd, from], { cwd, env });
    await expectWorking([join(cwd, 'node_modules/.bin/fluxgate')], cwd);
  }
});

test("the Dockerfile's commands give a server that runs", { timeout: 900_000 }, async () => {
  const stages = new Map();
  const image = { env: {} };
  let root, workdir;
  for (const line of readFileSync(join(source, 'Dockerfile'), 'utf8').split('\n')) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') stages.set(words[2], (root = folder(`stage-${stages.size}`)));
    else if (instruction === 'WORKDIR') mkdirSync((workdir = join(root, words[0])));
    else if (instruction === 'RUN')
      await mustRun('sh', ['-c', words.join(' ')], {
        cwd: workdir,
        env: { ...env, npm_config_prefer_offline: 'true' },
      });
    else if (instruction === 'COPY') {
      const from = words[0].startsWith('--from=') ? stages.get(words.shift().slice(7)) : source;
      const to = words.pop();
      for (const path of words)
        cpSync(join(from, path), join(workdir, to, to.endsWith('/') ? path : ''), {
          recursive: true,
          verbatimSymlinks: true,
        });
    } else if (instruction === 'ENV') image.env[words[0].split('=')[0]] = words[0].replace(/^\w+=/, '');
    else if (['ENTRYPOINT', 'USER'].includes(instruction)) image[instruction] = words.join(' ');
    else expect(['', '#', 'EXPOSE', 'CMD']).toContain(instruction);
  }

  expect(image.USER).toMatch(/^[1-9]\d*:/);
  expect(existsSync(join(workdir, 'node_modules/typescript'))).toBe(false);
  const files = () =>
    readdirSync(root, { recursive: true }).map(
      (path) => `${path} ${statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs}`,
    );
  const before = files();
  const [node, entry] = JSON.parse(image.ENTRYPOINT);
  await expectWorking([node, join(root, entry)], workdir, {
    env: { PATH: env.PATH, HOME: root, TMPDIR: root, ...image.env },
  });
  expect(files()).toEqual(before);
});
