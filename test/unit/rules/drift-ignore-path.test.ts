import { expect, test } from 'vitest';
import { findings, kustomization, release } from '../../support/rules.js';

const check = (path, options) =>
  findings(
    'drift-ignore-path',
    release({ driftDetection: { mode: 'enabled', ignore: [{ paths: ['/spec/replicas', path] }] } }),
    options,
  );

test.each(['', '/webhooks/0/clientConfig', '/metadata/annotations/a.io~1b', '/data/ca.crt'])('admits %j', (path) => {
  expect(check(path)).toEqual([]);
});

test.each([
  ['$.spec.containers[0].image', '"/spec/containers/0/image"'],
  ['{.spec.replicas}', '"/spec/replicas"'],
])('denies %s', (path, text) => {
  expect(check(path)).toEqual([expect.stringContaining(text)]);
  expect(check(path)[0]).toContain('deny spec.driftDetection.ignore[0].paths[1]');
});

test.each(['/', '/spec/', '/webhooks/*/name', '/spec.replicas', '/a[0]', '/metadata/annotations/a.io/b', './spec'])(
  'warns on %s',
  (path) => {
    expect(check(path)).toEqual([expect.stringMatching(/^warn/)]);
  },
);

test('waits for substitution in files', () => {
  expect(check('${PATH}', { fromFile: true })).toEqual([]);
});

test.each([
  ['Deployment/spec/replicas', 'reads it as "/spec/replicas"'],
  ['spec/replicas', 'write "/spec/replicas"'],
  ["metadata.annotations['a.io/b']", '"/metadata/annotations/a.io~1b"'],
  ['metadata.labels.a.io/b', '"/metadata/labels/a.io~1b"'],
  ['/a~b', 'at character 3'],
])('only warns on %s, which Flux follows', (path, text) => {
  expect(check(path)).toEqual([expect.stringContaining(text)]);
  expect(check(path)[0]).toMatch(/^warn/);
});

const ignore = [{ paths: ['spec.replicas'] }];

test.each([
  ['warn', 'deny'],
  ['disabled', 'warn'],
  [undefined, 'warn'],
])('under mode %s a dotted path is a %s', (mode, severity) => {
  const found = findings('drift-ignore-path', release({ driftDetection: { mode, ignore } }));
  expect(found).toEqual([expect.stringMatching(`^${severity}`)]);
});

test("reads a Kustomization's spec.ignore", () => {
  expect(findings('drift-ignore-path', kustomization({ ignore }))).toEqual([
    expect.stringContaining('deny spec.ignore[0].paths[0]'),
  ]);
  expect(findings('drift-ignore-path', kustomization({ ignore: [{ paths: ['/spec/replicas'] }] }))).toEqual([]);
});
