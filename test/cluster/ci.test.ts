import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { mustRun, run, scratchDir } from '../support/processes.js';
import { program, ROOT } from '../support/programs.js';

const scratch = scratchDir();
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const action = parse(read('action.yml'));
const [lookStep, installStep, checkStep] = action.runs.steps;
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

test('the action marks the lines, and fails on a new fault only', async () => {
  const entries = 'clusters/production\n';
  const denied = await runStep(checkStep, { entries });
  expect(denied.stdout).toMatch(/^::error file=clusters\/production\/monitoring.yaml,line=9,/m);
  expect(denied.status).toBe(1);
  expect(await runStep(lookStep, { base: 'HEAD' })).toMatchObject({ status: 0 });
  expect(await runStep(checkStep, { entries, base: 'HEAD', offline: 'true' })).toMatchObject({ status: 0 });
  expect(await runStep(checkStep, { entries, base: 'HEAD', 'fail-on': 'warn' })).toMatchObject({ status: 0 });
});

test("with a base, the job's summary says what Flux will do, also when the job fails", async () => {
  const added = join(workspace, 'clusters/production/added.yaml');
  writeFileSync(added, 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: added }\n');
  onTestFinished(() => rmSync(added));
  writeFileSync(env.GITHUB_STEP_SUMMARY, '');
  const { status, stdout } = await runStep(checkStep, {
    entries: 'clusters/production',
    base: 'HEAD',
    offline: 'true',
  });
  expect({ status, stdout }).toEqual({
    status: 1,
    stdout: expect.stringContaining('::error file=clusters/production/added.yaml'),
  });
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toMatch(/^## What Flux will do\n.*\+ ConfigMap added/s);
});

test('each input arrives as it was written', async () => {
  expect(action.runs.steps.filter((step) => step.run.includes('${{'))).toEqual([]);
  const echo = join(scratch.path, 'echo');
  mkdirSync(join(echo, 'dist/cli'), { recursive: true });
  writeFileSync(join(echo, 'dist/cli/main.js'), 'console.log(JSON.stringify(process.argv.slice(2)))');
  const inputs = {
    entries: 'a b\n\n--help\n',
    policy: '$(echo x)"',
    base: 'a;b',
    offline: 'true',
    exclude: '*\n a/** ',
  };
  const { stdout } = await runStep(checkStep, inputs, { GITHUB_ACTION_PATH: echo });
  expect(JSON.parse(stdout)).toEqual([
    ...['check', '--build', '--output', 'github', '--policy=$(echo x)"', '--base=a;b', '--fail-on=deny', '--offline'],
    ...['--exclude=*', '--exclude=a/**', '--', 'a b', '--help'],
  ]);
});

test('the action says what is missing', async () => {
  const bin = join(scratch.path, 'only-npm');
  mkdirSync(bin);
  writeFileSync(join(bin, 'npm'), '', { mode: 0o755 });
  const stopsWith = (text) => ({ status: 2, stdout: expect.stringMatching(`^::error .*${text}`) });
  expect(await runStep(lookStep, {}, { PATH: workspace })).toMatchObject(stopsWith('Node is not on PATH'));
  expect(await runStep(lookStep, {}, { PATH: bin })).toMatchObject(stopsWith('kustomize is not on PATH'));
  writeFileSync(join(bin, 'kustomize'), '', { mode: 0o755 });
  expect(await runStep(lookStep, {}, { PATH: bin })).toMatchObject(stopsWith('helm is not on PATH'));
  expect(await runStep(lookStep, { base: 'a'.repeat(40) })).toMatchObject(stopsWith('fetch-depth: 0'));
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  const unrelated = await mustRun('git', [...identity, 'commit-tree', '-m', 'Apart', 'HEAD^{tree}'], {
    cwd: workspace,
  });
  expect(await runStep(lookStep, { base: unrelated.trim() })).toMatchObject(stopsWith('lacks the merge base'));
  expect(await runStep(lookStep, { offline: 'yes' })).toMatchObject(stopsWith('true or false'));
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
