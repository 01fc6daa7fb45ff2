import { expect, test } from 'vitest';
import { findings, helmRepository, releaseOfChart } from '../../support/rules.js';

const catalog = (type, namespace = 'shop') => helmRepository({ type }, { name: 'catalog', namespace });
const check = (version, others = [catalog('oci')], spec) =>
  findings('chart-version-partial', releaseOfChart({ version, ...spec }), { others });

test.each([
  ['2.4', '"2.4.0"'],
  ['v2.4', '"2.4.0"'],
  ['2', '"2.0.0"'],
  ['2.4-rc1', '"2.4.0-rc1"'],
])('warns on %s', (version, text) => {
  expect(check(version)).toEqual([expect.stringContaining(text)]);
});

test.each(['2.4.0', '2.4.x', '~2.4', '*'])('passes %s', (version) => {
  expect(check(version)).toEqual([]);
});

test('follows the reference to its repository', () => {
  const others = [catalog('default'), catalog('oci', 'sources')];
  expect(check('2.4', others)).toEqual([]);
  expect(
    check('2.4', others, { sourceRef: { kind: 'HelmRepository', name: 'catalog', namespace: 'sources' } }),
  ).toHaveLength(1);
  expect(check('2.4', [])).toEqual([]);
});
