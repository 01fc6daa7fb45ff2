import { expect, test } from 'vitest';
import { findings, kustomization, release } from '../../support/rules.js';

const dependsOn = [{ name: 'ledger' }];
const ledger = (make, namespace = 'shop') => make({}, { name: 'ledger', namespace });
const inFiles = (object, others, apart) => findings('depends-on-missing', object, { others, apart, fromFile: true });

test('names the wrong kind, either way', () => {
  expect(inFiles(release({ dependsOn }), [ledger(kustomization, 'flux-system')])).toEqual([
    expect.stringContaining('is a Kustomization'),
  ]);
  expect(inFiles(kustomization({ dependsOn }), [], [ledger(release)])).toEqual([
    expect.stringContaining('is a HelmRelease'),
  ]);
});

test('names the namespace to write', () => {
  expect(inFiles(release({ dependsOn }), [ledger(release, 'books')])).toEqual([
    expect.stringContaining('write namespace: books'),
  ]);
});

test('absence counts in a cluster only', () => {
  expect(findings('depends-on-missing', release({ dependsOn }))).toEqual([
    expect.stringContaining('is no HelmRelease in namespace "shop"'),
  ]);
  expect(findings('depends-on-missing', release({ dependsOn }), { others: [ledger(release)] })).toEqual([]);
  expect(inFiles(release({ dependsOn }), [])).toEqual([]);
});

test('passes what kustomize may still put in the right namespace', () => {
  expect(inFiles(release({ dependsOn }), [ledger(kustomization)], [ledger(release, '')])).toEqual([]);
  expect(inFiles(release({ dependsOn: [{ name: 'ledger', namespace: 'prod' }] }), [ledger(release)])).toEqual([]);
});
