import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { mustRun, run, scratchDir } from '../support/processes.js';
import { program, ROOT } from '../support/programs.js';

const scratch = scratchDir();
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const action = parse(read('action.yml'));
const [installStep, checkStep] = action.runs.steps;
const checkout = join(scratch.path, 'fluxgate');
const workspace = join(scratch.path, 'workspace');
// npm's scripts put this checkout's own tools on PATH, and would hide a missing build dependency.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
  ),
  PATH: [dirname(program('kustomize')), dirname(program('helm')), ...process.env.PATH.split(':')]
    .filter((dir) => !dir.includes('node_modules'))
    .join(':'),
  XDG_CACHE_HOME: join(scratch.path, 'cache'),
  GITHUB_STEP_SUMMARY: join(scratch.path, 'summary.md'),
  GITHUB_EVENT_NAME: 'push',
};

/** As GitHub's runner does it. */
function runStep(step, inputs, moreEnv) {
  const valueOf = (_, name) => inputs[name] ?? action.inputs[name].default ?? '';
  const stepEnv = Object.entries(step.env ?? {}).map(([name, text]) => [
    name,
    text.replace(/\$\{\{ inputs\.(\S+) \}\}/, valueOf),
  ]);
  return run('/bin/bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
    cwd: workspace,
    env: { ...env, GITHUB_ACTION_PATH: checkout, ...Object.fromEntries(stepEnv), ...moreEnv },
  });
}

beforeAll(async () => {
  const files = await mustRun('git', ['ls-files', '-co', '--exclude-standard', ':!test'], { cwd: ROOT });
  for (const file of files.trim().split('\n')) {
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(checkout, file));
  }
  cpSync(join(ROOT, 'examples/repository'), workspace, { recursive: true });
  const script = 'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm Test';
  await mustRun('sh', ['-c', script], { cwd: workspace });
  expect(await runStep(installStep, {})).toMatchObject({ status: 0 });
});
afterAll(scratch.remove);

test("actionlint takes the action and the manual's workflow, and knows the inputs", async () => {
  const example = read('examples/ci/workflow.yaml');
  expect(read('docs/ci.md')).toContain(example);
  const cwd = join(scratch.path, 'lint');
  for (const folder of ['.git', '.github/workflows']) mkdirSync(join(cwd, folder), { recursive: true });
  cpSync(join(ROOT, 'action.yml'), join(cwd, 'action.yml'));
  function lint(workflow) {
    // It reads only a local action.
    writeFileSync(join(cwd, '.github/workflows/flux.yaml'), workflow.replace('OWNER/fluxgate@COMMIT', './'));
    return run(program('actionlint'), [], { cwd });
  }
  expect(await lint(example)).toMatchObject({ status: 0, stdout: '' });
  expect((await lint(example.replace('base:', 'bass:'))).stdout).toContain('input "bass" is not defined');
});

test('the action runs from what it has installed', async () => {
  const denied = await runStep(checkStep, { entries: 'clusters/production', offline: 'true' });
  expect(denied.stdout).toMatch(/^::error file=clusters\/production\/monitoring.yaml,line=9,/m);
  expect(denied.status).toBe(1);
});

test('the action says that Node is missing, or too old', async () => {
  const stops = { status: 2, stdout: expect.stringMatching(/^::error .*add actions.setup-node/) };
  expect(await runStep(installStep, {}, { PATH: workspace })).toMatchObject(stops);
  const bin = join(scratch.path, 'stand-ins');
  mkdirSync(bin);
  writeFileSync(join(bin, 'npm'), '', { mode: 0o755 });
  const versions = { '18.20.8': stops, '20.18.1': stops, '22.23.2': { status: 0 }, '24.19.0': { status: 0 } };
  for (const [version, outcome] of Object.entries(versions)) {
    writeFileSync(join(bin, 'node'), `echo v${version}`, { mode: 0o755 });
    expect(await runStep(installStep, {}, { PATH: bin }), version).toMatchObject(outcome);
  }
});

test("the pre-commit hooks' commands run from a clone", async () => {
  // The action has built it, with the same commands.
  writeFileSync(join(checkout, 'dist/.complete'), '');
  const [plain, built] = parse(read('.pre-commit-hooks.yaml'));
  function runHook({ entry, args = [] }) {
    const [script, ...words] = entry.split(' ');
    return run(join(checkout, script), [...words, ...args], { cwd: workspace, env });
  }
  expect(await runHook(plain)).toMatchObject({ status: 0 });
  const denial = { status: 1, stdout: expect.stringContaining('monitoring.yaml:9') };
  expect(await runHook({ ...built, args: ['clusters/production'] })).toMatchObject(denial);
});

test('the demo builds its example where kustomize is on PATH, and says so where it is not', async () => {
  const demo = (PATH) => mustRun(process.execPath, ['--import', 'tsx', 'examples/demo.ts'], { env: { ...env, PATH } });
  expect(await demo(env.PATH)).toContain('monitoring.yaml:9:3: deny');
  expect(await demo(workspace)).toContain('Left out, since kustomize is not on PATH');
});
