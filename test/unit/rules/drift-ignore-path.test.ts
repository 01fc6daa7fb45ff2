import { expect, test } from 'vitest';
import { findings, release } from '../../support/rules.js';

const check = (path, options) =>
  findings(
    'drift-ignore-path',
    release({ driftDetection: { ignore: [{ paths: ['/spec/replicas', path] }] } }),
    options,
  );

test.each(['', '/webhooks/0/clientConfig', '/metadata/annotations/a.io~1b', '/data/ca.crt'])('admits %j', (path) => {
  expect(check(path)).toEqual([]);
});

test.each([
  ['spec/replicas', '"/spec/replicas"'],
  ['$.spec.containers[0].image', '"/spec/containers/0/image"'],
  ['{.spec.replicas}', '"/spec/replicas"'],
  ["metadata.annotations['a.io/b']", '"/metadata/annotations/a.io~1b"'],
  ['metadata.labels.a.io/b', '"/metadata/labels/a.io~1b"'],
  ['/a~b', 'at character 3'],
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
