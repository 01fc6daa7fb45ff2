import { afterAll, beforeAll, expect, test } from 'vitest';
import { chart, fromChart, releaseOf } from '../support/charts.js';
import { startFlux } from '../support/flux.js';
import { gitRepository } from '../support/objects.js';
import { applying, textsOf } from '../support/repository.js';
import { configMap, controller, findingsIn } from '../support/small-fleet.js';

// The controllers run with the flags of multi-tenancy lockdown, and fail exactly where `lockdown-refused` denies.

const CROSS = '--no-cross-namespace-refs=true';
const FLAGS = { 'kustomize-controller': [CROSS, '--no-remote-bases=true'], 'helm-controller': [CROSS] };
const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
const inNamespace = (namespace, object) => ({ ...object, metadata: { ...object.metadata, namespace } });

let flux, files;
beforeAll(async () => {
  flux = await startFlux({ flags: FLAGS });
  await flux.git.commit('library', {
    'base/kustomization.yaml': { resources: ['b.yaml'] },
    'base/b.yaml': configMap('b'),
  });
  files = textsOf({
    ...chart({ templates: {} }),
    'apps/a.yaml': configMap('a'),
    'remote/kustomization.yaml': { resources: [`${flux.git.urlOf('library')}//base?ref=main`] },
    'clusters/prod/flux.yaml': Object.entries(FLAGS).map(([name, args]) => controller(name, ...args)),
  });
  await flux.git.commit('fleet', files);
  await flux.plane.api('POST', '/api/v1/namespaces', { metadata: { name: 'flux-system' } });
  const source = gitRepository('flux-system', 'flux-system', { url: flux.git.urlOf('fleet') });
  await flux.objects.apply(source);
  await flux.untilObject(source, 'fetched', ({ status }) => status?.artifact);
});
afterAll(() => flux?.stop());

const DENIAL = expect.stringMatching(/^deny lockdown-refused/);
const findingsOn = (object) => findingsIn({ ...files, 'clusters/prod/own.yaml': object }, { offline: false });

test.each([
  ['a source beside it', applying('beside', './apps'), undefined],
  ['one in another namespace', inNamespace('default', applying('other', './apps', { sourceRef })), /cross-namespace/],
  ['a remote base', applying('remote', './remote'), /accumulating resources/],
])('%s', async (_, object, refusal) => {
  await flux.objects.apply(object);
  const readiness = (one) => flux.condition(one, 'Ready');
  const settled = await flux.untilObject(object, 'settled', (one) => /True|False/.test(readiness(one)?.status));
  expect(readiness(settled).message).toMatch(refusal ?? /^Applied/);

  // That it is the only finding shows that the base builds without the flag.
  expect(await findingsOn(object)).toEqual(refusal ? [DENIAL] : []);
});

test("a chart's source in another namespace, which only the log tells of", async () => {
  const release = releaseOf(fromChart({ sourceRef }));
  await flux.objects.apply(release);
  await expect.poll(() => flux.logOf('helm-controller')).toContain('cross-namespace references are not allowed');
  expect(await findingsOn(release)).toEqual([DENIAL]);
});
