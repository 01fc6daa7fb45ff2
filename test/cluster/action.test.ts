import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { bodyOf } from '../../src/cli/action/comment.js';
import { readEvent } from '../../src/cli/action/event.js';
import { findProgram } from '../../src/builder/tools.js';
import { chart, releaseOf, fromChart } from '../support/charts.js';
import { folderWith } from '../support/check.js';
import { startGithub } from '../support/github-stub.js';
import { run } from '../support/processes.js';
import { program, ROOT } from '../support/programs.js';
import { configMapText, DENIED, forgeWith, SOUND, WARNED } from '../support/pull-request.js';
import { fetchingFrom, loginsFor, runnerWith, startRecorder, WAYS } from '../support/runner-logins.js';

const action = parse(readFileSync(join(ROOT, 'action.yml'), 'utf8'));
const step = action.runs.steps.at(-1);
const OWN = { full_name: 'team/fleet' };
const FORK = { full_name: 'stranger/fleet' };

/** A PATH of just these. Helm 3 is what ubuntu-latest has, and it has no flux. */
function pathWith(names = ['helm', 'gh']) {
  const bin = folderWith({});
  const places = { node: process.execPath, git: findProgram('git'), helm: program('helm3') };
  for (const name of ['node', 'git', 'kustomize', ...names])
    symlinkSync(places[name] ?? program(name), join(bin, name));
  return bin;
}

/** Runs the action's last step as GitHub's runner does, on a pull request that makes this change. */
async function pullRequest(change, before) {
  const forge = await forgeWith(change, before);
  const merged = await forge.clone(forge.merge, { whole: true });
  async function act(given = {}, { event = 'pull_request', from = OWN, cwd = merged, env = {} } = {}) {
    const inputs = { base: 'origin/main', token: 'write', ...given };
    const pull = { node_id: 'PR_1', head: { sha: forge.head, repo: from } };
    const payload = { repository: OWN, pull_request: event === 'push' ? undefined : pull };
    const home = folderWith({ 'event.json': JSON.stringify(payload), 'summary.md': '' });
    const valueOf = (_, name) => inputs[name] ?? action.inputs[name].default ?? '';
    const ofStep = Object.entries(step.env).map(([name, text]) => [
      name,
      text.replace(/\$\{\{ inputs\.(\S+) \}\}/, valueOf),
    ]);
    const ran = await run('/bin/bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
      cwd,
      env: {
        PATH: pathWith(),
        HOME: home,
        GITHUB_ACTION_PATH: ROOT,
        GITHUB_EVENT_NAME: event,
        GITHUB_EVENT_PATH: join(home, 'event.json'),
        GITHUB_STEP_SUMMARY: join(home, 'summary.md'),
        GITHUB_REPOSITORY: OWN.full_name,
        GITHUB_RUN_ID: '7',
        GITHUB_SHA: event === 'pull_request' ? forge.merge : forge.main,
        ...Object.fromEntries(ofStep),
        ...env,
      },
    });
    return { ...ran, summary: readFileSync(join(home, 'summary.md'), 'utf8') };
  }
  return { ...forge, act };
}

const stopsWith = (text) => ({
  status: 2,
  stdout: expect.stringMatching(new RegExp(`^::error title=fluxgate::.*${text}`, 'm')),
});

test('one run marks the new fault and writes the summary', async () => {
  const { act } = await pullRequest(DENIED);
  const bin = folderWith({});
  const counting = runnerWith({
    files: { 'bin/kustomize': `#!/bin/sh\necho "$1" >> ${bin}/runs\nexec ${program('kustomize')} "$@"\n` },
  });
  const { status, stdout, summary } = await act({}, { env: { PATH: `${counting.HOME}/bin:${pathWith()}` } });
  expect([status, stdout.match(/^::(?:error|warning) [^,]*,line=\d+/gm)]).toEqual([
    1,
    ['::error file=apps/added.yaml,line=4'],
  ]);
  expect(summary).toMatch(/^## What Flux will do\n.*value-not-string.*\+ ConfigMap default\/added/s);
  // Each run asks once.
  expect(readFileSync(join(bin, 'runs'), 'utf8').match(/^version$/gm)).toHaveLength(1);
});

test('without a base it checks the whole repository, and needs no gh for a push', async () => {
  const { act } = await pullRequest(SOUND);
  const { status, stdout } = await act({ base: '', comment: 'true' }, { event: 'push', env: { PATH: pathWith([]) } });
  expect([status, stdout.match(/^::error file=[^,]*/gm)]).toEqual([
    1,
    ['::error file=apps/later.yaml', '::error file=apps/old.yaml'],
  ]);
});

test('a new warning fails, unless the input, or else the settings, say otherwise', async () => {
  const plain = await pullRequest(WARNED);
  expect(await plain.act()).toMatchObject({ status: 1, stdout: expect.stringMatching(/^::warning file=/m) });
  expect(await plain.act({ 'fail-on': 'deny' })).toMatchObject({ status: 0 });
  expect(await plain.act({ base: '', exclude: 'old.yaml\nlater.yaml' })).toMatchObject({ status: 0 });
  const lenient = await pullRequest(WARNED, { '.fluxgate.yaml': 'build: { failOn: deny }' });
  expect(await lenient.act()).toMatchObject({ status: 0 });
  expect(await lenient.act({ 'fail-on': 'warn' })).toMatchObject({ status: 1 });
  const silent = await pullRequest(WARNED, { '.fluxgate.yaml': 'build: { kubeVersion: "1.34" }' });
  expect(await silent.act()).toMatchObject({ status: 1 });
});

test("a sound change passes on the runner's tools, and needs helm only for a release", async () => {
  const withoutHelm = { env: { PATH: pathWith([]) } };
  expect(await (await pullRequest(SOUND)).act({}, withoutHelm)).toMatchObject({ status: 0 });
  const { act } = await pullRequest({ ...chart(), 'clusters/prod/release.yaml': releaseOf(fromChart()) });
  expect(await act()).toMatchObject({ status: 0, summary: expect.stringContaining('**install**') });
  expect(await act({}, withoutHelm)).toMatchObject({ status: 1, stdout: expect.stringMatching(/helm.*PATH/) });
});

test('each input arrives as it was written', async () => {
  expect(action.runs.steps.filter((one) => one.run.includes('${{'))).toEqual([]);
  const policy = '$(echo x)" a.yaml';
  const { act } = await pullRequest(DENIED, { [policy]: 'rules: { value-not-string: "off" }' });
  expect(await act({ policy, entries: ' clusters/prod\r\n\n' })).toMatchObject({ status: 0 });
  expect(await act({ entries: '--help' })).toMatchObject(stopsWith('cannot read the entry --help'));
  expect(await act({ base: 'a;b\n::forged::' })).toMatchObject(stopsWith('no commit "a;b ::forged::"'));
});

test('the action says what is missing or wrong', async () => {
  const { act, clone, main, merge } = await pullRequest(SOUND);
  expect(await act({ offline: 'yes' })).toMatchObject(stopsWith('"offline" must be one of true, false'));
  expect(await act({ 'fail-on': 'all' })).toMatchObject(stopsWith('"fail-on" must be one of deny'));
  expect(await act({ comment: 'true', base: '' })).toMatchObject(stopsWith('"comment" needs "base"'));
  expect(await act({ comment: 'true' }, { env: { PATH: pathWith([]) } })).toMatchObject(stopsWith('needs gh on PATH'));
  expect(await act({}, { cwd: await clone(merge) })).toMatchObject(stopsWith('fetch-depth: 0'));
  const target = { event: 'pull_request_target', cwd: await clone(main, { whole: true }) };
  expect(await act({}, target)).toMatchObject(stopsWith('the checkout lacks the pull request'));
  const misspelt = await pullRequest({ '.fluxgate.yaml': 'build: { failon: deny }' });
  expect(await misspelt.act()).toMatchObject(stopsWith('.fluxgate.yaml:1'));
});

describe('a fork', () => {
  test("gets none of the runner's logins, which a branch of the repository does", async () => {
    const server = await startRecorder();
    const { act, clone, head } = await pullRequest(fetchingFrom(server.host));
    const cwd = await clone(head, { whole: true });
    // As actions/checkout leaves its token.
    await run('git', ['config', 'http.extraheader', 'Authorization: Basic cnVubmVy'], { cwd });
    const env = runnerWith(...Object.values(loginsFor(server.host)));
    await act({}, { cwd, env });
    expect(server.take()).toEqual({ asked: WAYS, withLogin: WAYS });
    for (const event of ['pull_request', 'pull_request_target']) {
      expect((await act({}, { cwd, env, event, from: FORK })).stdout).toContain("without the runner's logins");
      expect(server.take()).toEqual({ asked: WAYS, withLogin: [] });
    }
    await act({ offline: 'true' }, { cwd, env });
    expect(server.take().asked).toEqual([]);
  });

  test.each([
    ['pull_request', { pull_request: { head: { repo: null } } }, true],
    ['pull_request_review', { pull_request: { head: { repo: FORK } } }, true],
    ['issue_comment', { issue: { pull_request: {} } }, true],
    ['workflow_run', { workflow_run: { head_repository: FORK } }, true],
    ['workflow_run', { workflow_run: { head_repository: OWN } }, false],
    ['merge_group', {}, false],
    ['push', {}, false],
  ])('may be behind %s with %j: %s', (name, payload, mayBeFork) => {
    const folder = folderWith({ event: JSON.stringify({ repository: OWN, ...payload }) });
    expect(readEvent({ GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: join(folder, 'event') })).toMatchObject({
      mayBeFork,
    });
  });
});

describe('the comment, through gh', () => {
  async function commenting(change) {
    const { act, head } = await pullRequest(change);
    const github = await startGithub(head);
    return { github, act: (inputs) => act({ comment: 'true', ...inputs }, { env: github.env }) };
  }

  test("is made once, and found again past the first page and past someone else's copy", async () => {
    const { github, act } = await commenting(DENIED);
    const { status, summary } = await act();
    expect([status, github.comments]).toEqual([1, [{ body: expect.stringContaining(summary), viewerDidAuthor: true }]]);
    const [{ body }] = github.comments;
    const others = [
      { body, viewerDidAuthor: false },
      { body: `Another job quotes\n${body}`, viewerDidAuthor: true },
      ...Array.from({ length: 200 }, () => ({ body: 'Looks good', viewerDidAuthor: false })),
    ];
    github.comments.unshift(...structuredClone(others));
    expect(await act({ exclude: 'added.yaml' })).toMatchObject({ status: 0 });
    expect(github.comments).toEqual([
      ...others,
      { body: expect.not.stringContaining('value-not-string'), viewerDidAuthor: true },
    ]);
  });

  test('says that a run could not finish, and each job of a matrix has its own', async () => {
    const { github, act } = await commenting(SOUND);
    await act();
    expect(await act({ policy: 'gone.yaml' })).toMatchObject({ status: 2 });
    expect(github.comments).toMatchObject([{ body: expect.stringMatching(/could not finish.*gone.yaml/s) }]);
    await act({ entries: 'clusters/prod' });
    expect(github.comments).toHaveLength(2);
  });

  test('a read-only token, or a later commit, leaves the verdict and writes nothing', async () => {
    const { github, act } = await commenting(SOUND);
    const warning = expect.stringMatching(/^::warning .*not accessible by integration.*pull-requests: write/m);
    expect(await act({ token: 'read' })).toMatchObject({ status: 0, stdout: warning });
    github.head = 'a'.repeat(40);
    expect(await act()).toMatchObject({ status: 0, stdout: expect.stringContaining('a later commit') });
    expect(github.comments).toEqual([]);
  });

  test("a large change stays within GitHub's limit", async () => {
    const many = Array.from({ length: 400 }, (_, index) => configMapText(`${'m'.repeat(200)}-${index}`, 'text'));
    const { github, act } = await commenting({ 'apps/many.yaml': many.join('---\n') });
    await act();
    expect(github.comments).toMatchObject([{ body: expect.stringContaining('did not fit') }]);
    const overlong = bodyOf('marker', `## Heading\n${'a'.repeat(65_520)}`, 'footer');
    expect(overlong).toMatch(/^marker\n## Heading\n\nThe rest is too long.*\n\nfooter\n$/);
  });
});
