import { expect, test } from 'vitest';
import { findings, release } from '../../support/rules.js';

const check = (spec, otherSpec, metadata) =>
  findings('release-name-collision', release(spec), { others: [release(otherSpec, { name: 'other', ...metadata })] });
const releaseName = 'basket';

test('warns on one name in one storage namespace', () => {
  const collision = [expect.stringMatching(/^warn spec.releaseName: .*same storage namespace/)];
  expect(check({}, { releaseName, targetNamespace: 'west' })).toEqual(collision);
  expect(check({ targetNamespace: 'east' }, { releaseName: 'east-basket' })).toEqual(collision);
  expect(check({}, { releaseName, storageNamespace: 'shop' }, { namespace: 'west' })).toEqual(collision);
});

test('warns on one chart and name in one target namespace', () => {
  expect(check({}, { releaseName, targetNamespace: 'shop' }, { namespace: 'west' })).toEqual([
    expect.stringContaining('same target namespace'),
  ]);
});

test('passes other storage, another cluster and a release that is going', () => {
  expect(check({}, { releaseName, targetNamespace: 'west', storageNamespace: 'west' })).toEqual([]);
  expect(check({}, { releaseName, kubeConfig: { secretRef: { name: 'edge' } } })).toEqual([]);
  expect(check({}, { releaseName }, { deletionTimestamp: '2026-01-01T00:00:00Z' })).toEqual([]);
});

test('passes other environments and fragments', () => {
  const other = release({ releaseName }, { name: 'other' });
  expect(
    findings('release-name-collision', release(), { fromFile: true, others: [release()], apart: [other] }),
  ).toEqual([]);
  expect(
    findings('release-name-collision', release({ chart: undefined }), { fromFile: true, others: [other] }),
  ).toEqual([]);
});
