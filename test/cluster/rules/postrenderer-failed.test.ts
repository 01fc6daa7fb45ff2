import { expect, test } from 'vitest';
import { chart, patching, RELEASE_FILE, releaseOf, verdictOn, withRelease } from '../../support/charts.js';

const TARGET = { kind: 'Deployment' };
const CONTAINERS = '/spec/template/spec/containers';
const fine = { op: 'add', path: '/spec/paused', value: true };
const merging = (metadata) => ({
  kustomize: {
    patches: [
      { patch: JSON.stringify({ apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { paused: true } }) },
    ],
  },
});

test.each([
  [
    [patching(TARGET, fine, { op: 'remove', path: '/spec/strategy' })],
    /cannot remove .*\/spec holds only paused, replicas, selector, template.* @ .*"remove"/,
  ],
  [
    [patching(TARGET, { op: 'replace', path: `${CONTAINERS}/1/image`, value: 'a' })],
    /containers has 1 entry \(app\); count from 0/,
  ],
  [
    [patching(TARGET, { op: 'add', path: `${CONTAINERS}/0/env/-`, value: {} })],
    /holds only image, name, resources; .* add \S+\/0\/env whole/,
  ],
  [[patching(TARGET, { op: 'test', path: '/spec/replicas', value: 2 })], /test of \/spec\/replicas fails/],
  [
    [
      patching(TARGET, { op: 'remove', path: '/spec/replicas' }),
      patching(TARGET, { op: 'replace', path: '/spec/replicas/a', value: 2 }),
    ],
    /@ .*"replace"/,
  ],
  [[merging({ name: 'baskte' })], /the patch is for Deployment baskte, .*write "basket"/],
  [[merging({ name: 'basket', namespace: 'shop' })], /the chart gives Deployment basket no namespace/],
])('%j', async (postRenderers, message) => {
  expect(await verdictOn(withRelease({ postRenderers }))).toEqual([
    expect.stringMatching(new RegExp(`^deny postrenderer-failed: .*${message.source}`)),
  ]);
});

test('with an unknown source of values, it only warns', async () => {
  const spec = {
    valuesFrom: [{ kind: 'Secret', name: 'outside', optional: true }],
    postRenderers: [patching(TARGET, { op: 'remove', path: '/spec/strategy' })],
  };
  expect(await verdictOn(withRelease(spec))).toEqual([
    expect.stringMatching(/^warn postrenderer-failed: .*a source of its values is unknown/),
  ]);
});

test('a malformed patch keeps its own rule, and gets no second finding', async () => {
  const postRenderers = [patching(TARGET, { op: 'replace', path: 'spec.replicas', value: 2 })];
  expect(await verdictOn(withRelease({ postRenderers }))).toEqual([expect.stringMatching(/^deny patch-pointer: /)]);
});

test("a beta version's older lists are not applied, so nothing is denied for their lack", async () => {
  const adding = { target: { ...TARGET, name: 'basket' }, patch: [{ op: 'add', path: '/spec/strategy', value: {} }] };
  const postRenderers = [
    { kustomize: { patchesJson6902: [adding] } },
    patching(TARGET, { op: 'remove', path: '/spec/strategy' }),
  ];
  const release = { ...releaseOf({ postRenderers }), apiVersion: 'helm.toolkit.fluxcd.io/v2beta2' };
  const verdict = await verdictOn({ ...chart(), [RELEASE_FILE]: release }, { fluxVersion: '2.2' });
  expect(verdict.filter((line) => !line.startsWith('warn'))).toEqual([
    expect.stringMatching(/^unchecked .*patchesJson6902/),
  ]);
});
