import { expect, test } from 'vitest';
import {
  chart,
  configMapOf,
  DEPLOYMENT,
  fromChart,
  hookOf,
  patching,
  RELEASE_FILE,
  releaseOf,
  verdictOn,
  withRelease,
} from '../../support/charts.js';

const aiming = (target) => patching(target, { op: 'add', path: '/metadata/annotations/a', value: 'b' });
const deleting = (target) => ({
  kustomize: { patches: [{ target, patch: '{ $patch: delete, kind: a, metadata: { name: a } }' }] },
});
const images = (...entries) => ({ kustomize: { images: entries } });
const ofChart = { templates: { 'deployment.yaml': DEPLOYMENT, 'hook.yaml': hookOf('setup') } };
const verdict = (renderer) => verdictOn(withRelease({ postRenderers: [renderer] }, ofChart), { fluxVersion: '2.8' });

test.each([
  [aiming({ kind: 'Deployment', name: 'app' }), /the chart renders Deployment basket @ - target:$/],
  [aiming({ kind: 'StatefulSet', name: 'basket' }), /the chart renders Deployment basket/],
  [aiming({ name: 'basket', namespace: 'shop' }), /no namespace, so leave the namespace out/],
  [aiming({ name: 'setup' }), /it is a hook/],
  [deleting({ kind: 'Service' }), /selects no object/],
  [images({ name: 'app', newTag: '2' }), /no container has this image.* renders example.com\/app @ - name: app$/],
])('%j', async (renderer, message) => {
  expect(await verdict(renderer)).toEqual([
    expect.stringMatching(new RegExp(`^warn postrenderer-matches-nothing: .*${message.source}`)),
  ]);
});

test.each([
  [aiming({ name: 'bas.*' })],
  [deleting({ kind: 'Deployment' })],
  [patching({ kind: 'Deployment' }, { op: 'add', path: '/metadata/annotations', value: { a: 'b' } })],
  [
    images(
      { name: 'example.com/app', newName: 'example.com/one' },
      { name: 'example.com/one', newName: 'example.com/two' },
    ),
  ],
])('%j matches', async (renderer) => {
  expect(await verdict(renderer)).toEqual([]);
});

test('one that a patch gives to all releases need fit only one', async () => {
  const patch = JSON.stringify([{ op: 'add', path: '/spec/postRenderers', value: [aiming({ kind: 'Deployment' })] }]);
  const files = {
    ...chart(),
    ...chart({ templates: { 'map.yaml': configMapOf(['a: b']) } }, 'other'),
    [RELEASE_FILE]: [releaseOf(), releaseOf(fromChart({ chart: './other' }), 'other')],
    'clusters/prod/kustomization.yaml': {
      resources: ['release.yaml'],
      patches: [{ target: { kind: 'HelmRelease' }, patch }],
    },
  };
  expect(await verdictOn(files)).toEqual([]);
});
