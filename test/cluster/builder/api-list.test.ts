import { afterAll, beforeAll, expect, test } from 'vitest';
import { configMapOf, rendered, withRelease } from '../../support/charts.js';
import { startControlPlane } from '../../support/control-plane.js';
import { mustRun } from '../../support/processes.js';
import { program } from '../../support/programs.js';
import { repositoryWith } from '../../support/repository.js';

let plane;
beforeAll(async () => (plane = await startControlPlane({ crds: [] })));
afterAll(() => plane?.stop());

const files = withRelease(
  {},
  { templates: { 'map.yaml': configMapOf(['apis: {{ join " " (sortAlpha .Capabilities.APIVersions) }}']) } },
);
const apisWith = async (flags) => (await rendered(files, flags))[0].data.apis.split(' ');

test('a chart sees the API list that Helm gets from the real API server', async () => {
  const output = await mustRun(program('helm'), ['template', '--dry-run=server', `${repositoryWith(files)}/app`], {
    env: plane.env,
  });
  // A subresource's kind, such as Scale, is listed under its parent's version. No chart can render one.
  const isSubresource = (api) => /\/(?:Scale|Eviction|TokenRequest|\w+Options)$/.test(api);
  const real = /apis: (.*)/
    .exec(output)[1]
    .split(' ')
    .filter((api) => !isSubresource(api));
  expect(await apisWith({ kubeVersion: '1.34' })).toEqual(real);
  expect(await apisWith({ kubeconfig: plane.kubeconfig })).toEqual(real);
});

test('an older version has its betas, and lacks what came later', async () => {
  const apis = await apisWith({ kubeVersion: '1.24' });
  expect(apis).toEqual(expect.arrayContaining(['policy/v1beta1/PodSecurityPolicy', 'autoscaling/v2']));
  expect(apis).not.toContain('flowcontrol.apiserver.k8s.io/v1');
});
