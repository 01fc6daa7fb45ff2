import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { expectBrokenChangeFound, writeBrokenChange } from '../support/broken-change.js';
import { mustRun, scratchDir } from '../support/processes.js';
import { ROOT } from '../support/programs.js';
import { buildahIn } from './support/buildah.js';
import { baseFlags, buildArgs, makeFluxImage, serveReleases } from './support/stand-ins.js';

const IMAGE = 'localhost/fluxgate:ci';
const buildah = buildahIn(inject('store'));
const scratch = scratchDir();
const checkout = join(scratch.path, 'checkout');
let releases, flags;

beforeAll(async () => {
  releases = await serveReleases(scratch.path);
  flags = [...(await baseFlags()), ...buildArgs({ ...releases.places, FLUX_IMAGE: await makeFluxImage(buildah) })];
  await buildah.build([...flags, ...buildArgs(releases.sums), '--target', 'ci', '--tag', IMAGE, ROOT]);
  await writeBrokenChange(checkout);
  await mustRun('chown', ['-R', '2001:2001', checkout]);
});

afterAll(() => {
  releases?.stop();
  scratch.remove();
});

test('it has no entrypoint, and its programs are on PATH', async () => {
  const container = await buildah.containerOf(IMAGE);
  expect(container.config.Entrypoint ?? []).toEqual([]);
  const tools = 'git --version; helm version; kustomize version; flux --version; ssh -V';
  const script = `fluxgate --version; node --version; ${tools}; fluxgate rules patch-pointer`;
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const { status, stdout } = await container.run([], ['bash', '-ec', script]);
  expect(status).toBe(0);
  expect(stdout.split('\n').slice(0, 2)).toEqual([version, expect.stringMatching(/^v24\./)]);
  expect(stdout).toContain('Wrong');
});

test.each([
  ["the image's user", []],
  ['a user with no home', ['--user=3001:3001']],
])("as %s, check --build --base judges another user's checkout", async (_, user) => {
  const container = await buildah.containerOf(IMAGE);
  const options = [...user, `--volume=${checkout}:/builds/fleet:ro`, '--workingdir=/builds/fleet'];
  await expectBrokenChangeFound((args) => container.run(options, ['fluxgate', ...args]));
});

test.each(['HELM_SHA256', 'KUSTOMIZE_SHA256'])('an archive that is not in %s stops the build', async (name) => {
  const others = Object.fromEntries(Object.entries(releases.sums).filter(([other]) => other !== name));
  const { status, stderr } = await buildah.tryBuild([...flags, ...buildArgs(others), '--target', 'tools', ROOT]);
  expect(stderr).toContain(`${releases.sums[name]}, which is not in ${name}`);
  expect(status).not.toBe(0);
});
