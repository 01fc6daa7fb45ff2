import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseJunit } from 'junit2json';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { CLI } from '../support/fluxgate.js';
import { run } from '../support/processes.js';
import { program, ROOT } from '../support/programs.js';
import { DENIED, forgeWith, SOUND, WARNED } from '../support/pull-request.js';
import { fetchingFrom, loginsFor, runnerWith, startRecorder, WAYS } from '../support/runner-logins.js';

const example = (name) => parse(readFileSync(join(ROOT, 'examples/ci', name), 'utf8'));
const gitlabJob = example('gitlab.yaml').fluxgate;
const forgejoStep = example('forgejo.yaml').jobs.check.steps.at(-1);
const IMAGE = { files: { 'bin/fluxgate': `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n` } };

async function runScript(script, cwd, variables, logins) {
  const env = { ...runnerWith(IMAGE, ...logins), ...variables };
  return { ...(await run('bash', ['-eo', 'pipefail', '-c', script], { cwd, env })), cwd };
}

async function onGitlab(forge, { isPush, isFork, isMerged, logins = [] } = {}) {
  const commit = isPush ? forge.main : forge[isMerged ? 'merge' : 'head'];
  const cwd = await forge.clone(commit);
  const ofRequest = {
    CI_MERGE_REQUEST_PROJECT_ID: '1',
    CI_MERGE_REQUEST_SOURCE_PROJECT_ID: isFork ? '2' : '1',
    CI_MERGE_REQUEST_DIFF_BASE_SHA: forge.start,
    CI_MERGE_REQUEST_TARGET_BRANCH_SHA: isMerged ? forge.main : '',
  };
  const variables = { CI_COMMIT_SHA: commit, ...(!isPush && ofRequest) };
  return runScript(gitlabJob.script.join('\n'), cwd, variables, logins);
}

async function onForgejo(forge, { isPush, isFork, logins = [] } = {}) {
  const context = {
    '${{ github.event.pull_request.base.ref }}': 'main',
    '${{ github.event.pull_request.head.repo.full_name }}': isFork ? 'stranger/fleet' : 'team/fleet',
  };
  const ofStep = Object.entries(forgejoStep.env).map(([name, text]) => [name, isPush ? '' : context[text]]);
  const variables = { GITHUB_REPOSITORY: 'team/fleet', ...Object.fromEntries(ofStep) };
  return runScript(forgejoStep.run, await forge.clone(isPush ? forge.main : forge.head), variables, logins);
}

describe.each([
  ['GitLab', onGitlab],
  ['Forgejo', onForgejo],
])('the job for %s, in a shallow and detached clone,', (_, runJob) => {
  test.each([
    ['passes a sound change', SOUND, 0, '+ ConfigMap default/added'],
    ['fails on a new fault', DENIED, 1, 'apps/added.yaml:4'],
    ['fails on a new warning', WARNED, 1, 'clusters/prod/apps.yaml:'],
  ])('%s', async (_, change, status, shown) => {
    const ran = await runJob(await forgeWith(change));
    expect(ran).toMatchObject({ status, stdout: expect.stringContaining(shown) });
    expect(ran.stdout).not.toMatch(/old|later/);
  });

  test('checks everything on a push', async () => {
    const ran = await runJob(await forgeWith(SOUND), { isPush: true });
    expect(ran).toMatchObject({ status: 1, stdout: expect.stringContaining('apps/old.yaml:4') });
  });

  test('lends a fork no login', async () => {
    const server = await startRecorder();
    const forge = await forgeWith(fetchingFrom(server.host));
    const logins = [loginsFor(server.host).netrc];
    await runJob(forge, { logins });
    expect(server.take()).toEqual({ asked: WAYS, withLogin: ['base', 'git'] });
    await runJob(forge, { logins, isFork: true });
    expect(server.take()).toEqual({ asked: WAYS, withLogin: [] });
  });
});

test("GitLab's job leaves the reports that it names, also for merged results and for a push", async () => {
  const forge = await forgeWith(DENIED);
  async function reportsOf(options) {
    const { cwd } = await onGitlab(forge, options);
    const read = (kind) => readFileSync(join(cwd, gitlabJob.artifacts.reports[kind]), 'utf8');
    const paths = JSON.parse(read('codequality')).map(({ location }) => location.path);
    return { paths, failures: (await parseJunit(read('junit'))).failures };
  }
  expect(await reportsOf({ isMerged: true })).toEqual({ paths: ['apps/added.yaml'], failures: 1 });
  expect(await reportsOf({ isPush: true })).toEqual({ paths: [], failures: 2 });
});

test("actionlint takes Forgejo's workflow", async () => {
  const args = ['-shellcheck=', '-ignore', 'label "docker" is unknown', join(ROOT, 'examples/ci/forgejo.yaml')];
  expect(await run(program('actionlint'), args)).toMatchObject({ status: 0, stdout: '' });
});
