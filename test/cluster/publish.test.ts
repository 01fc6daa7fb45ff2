import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { mustRun, run, scratchDir } from '../support/processes.js';
import { program, ROOT } from '../support/programs.js';
import { expand, runStep, version, WORKFLOW, workflow } from '../support/publishing.js';
import { LOGIN, startRegistry } from '../support/registry.js';

const scratch = scratchDir();
const [checkout, temporary, bin] = ['checkout', 'temporary', 'bin'].map((name) => join(scratch.path, name));
const env = {
  PATH: `${bin}:${process.env.PATH}`,
  HOME: scratch.path,
  RUNNER_TEMP: temporary,
  GITHUB_OUTPUT: join(scratch.path, 'output'),
  GITHUB_REF_NAME: `v${version}`,
  GITHUB_REPOSITORY_OWNER: 'Some-Owner',
  GITHUB_ACTOR: LOGIN.username,
};

beforeAll(() => {
  for (const path of ['package.json', 'charts']) cpSync(join(ROOT, path), join(checkout, path), { recursive: true });
  for (const folder of [temporary, bin]) mkdirSync(folder);
  // The registry on loopback has no certificate.
  const script = `[ "$1" = package ] || set -- "$@" --plain-http\nexec ${program('helm')} "$@"`;
  writeFileSync(join(bin, 'helm'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
});
afterAll(scratch.remove);

test('actionlint takes the workflow', async () => {
  expect(await run(program('actionlint'), [WORKFLOW])).toEqual({ status: 0, stdout: '', stderr: '' });
});

test("a tag that is not the package's version publishes nothing", async () => {
  const result = await runStep('Name the release', { cwd: checkout, env: { ...env, GITHUB_REF_NAME: 'v9.9.9' } });
  expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining(`package.json says ${version}`) });
});

test('the chart is pushed under the owner, and names the image that is built', async () => {
  const registry = await startRegistry({ login: true });
  onTestFinished(registry.stop);
  const values = { 'github.token': LOGIN.password };
  async function mustRunStep(name, cwd) {
    const result = await runStep(name, { cwd, env: { ...env, REGISTRY: registry.address }, values });
    expect(result.status, result.stderr).toBe(0);
  }

  await mustRunStep('Name the release', checkout);
  for (const [, name, value] of readFileSync(env.GITHUB_OUTPUT, 'utf8').matchAll(/^(\w+)=(.*)$/gm)) {
    values[`steps.names.outputs.${name}`] = value;
    values[`needs.package.outputs.${name}`] = expand(workflow.jobs.package.outputs[name], values);
  }
  await mustRunStep('Pack the chart', checkout);
  await mustRunStep('Push the chart', temporary);

  const { strategy, steps } = workflow.jobs.images;
  const { tags } = steps.find(({ name }) => name === 'Build and push').with;
  const imageOf = ({ target, suffix }) => [target, expand(tags, { ...values, 'matrix.suffix': suffix })];
  const image = `${registry.address}/some-owner/fluxgate:${version}`;
  expect(Object.fromEntries(strategy.matrix.include.map(imageOf))).toEqual({ webhook: image, ci: `${image}-ci` });
  const stages = readFileSync(join(ROOT, 'Dockerfile'), 'utf8').match(/(?<=^FROM .* AS )\w+/gm);
  expect(stages.slice(-2)).toEqual(['ci', 'webhook']);

  const chart = registry.urlOf('some-owner/charts/fluxgate');
  const rendered = await mustRun('helm', ['template', 'fluxgate', chart, '--version', version], { env });
  expect(rendered).toContain(`image: "${image}"`);
});
