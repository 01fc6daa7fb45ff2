import { afterAll, beforeAll, expect, test } from 'vitest';
import { chart, DEPLOYMENT, releaseOf, verdictOn } from '../support/charts.js';
import { startFlux } from '../support/flux.js';
import { gitRepository } from '../support/objects.js';
import { textsOf } from '../support/repository.js';
import { controller } from '../support/small-fleet.js';

const GATE = '--feature-gates=UseHelm3Defaults=true';
const files = textsOf({
  ...chart({ templates: { 'deployment.yaml': DEPLOYMENT.replace('replicas:', 'replica:') } }),
  'clusters/prod/flux.yaml': controller('helm-controller', GATE),
});

let flux;
beforeAll(async () => {
  flux = await startFlux({ flags: { 'helm-controller': [GATE] } });
  await flux.git.commit('fleet', files);
  await flux.plane.api('POST', '/api/v1/namespaces', { metadata: { name: 'flux-system' } });
  await flux.objects.apply(gitRepository('flux-system', 'flux-system', { url: flux.git.urlOf('fleet') }));
});
afterAll(() => flux?.stop());

test.each([
  ['default', {}, 'True'],
  ['server-side', { serverSideApply: true }, 'False'],
])('under UseHelm3Defaults, an unknown field is denied only where it fails: %s', async (name, install, status) => {
  const release = releaseOf({ install: { disableWait: true, ...install } }, name);
  await flux.objects.apply(release);
  const settled = await flux.untilObject(release, 'installed or not', (one) => flux.condition(one, 'Released'));
  expect(flux.condition(settled, 'Released').status).toBe(status);

  const verdict = await verdictOn({ ...files, 'clusters/prod/release.yaml': release }, { fluxVersion: '2.8' });
  expect(verdict).toEqual([expect.stringMatching(status === 'True' ? /^warn/ : /^deny/)]);
});
