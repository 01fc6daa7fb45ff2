import { expect, test } from 'vitest';
import { kustomization, patched, release, reporterFor, WEB } from '../../support/patch-review.js';

const report = reporterFor('patch-legacy-entry');

test.each([
  ['only empty merge patches', release({ patchesStrategicMerge: [{}] }, 'v2beta1'), /^deny: .*only empty/],
  [
    'no operations',
    release({ patchesJson6902: [{ patch: [], target: WEB }] }, 'v2beta1'),
    /^deny: the list of operations is empty/,
  ],
  [
    'operations as a merge patch',
    kustomization({ patchesStrategicMerge: [[{ op: 'remove', path: '/a' }]] }, 'v1beta2'),
    /^deny: .*is a map/,
  ],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['an empty list in patches', patched('[]')],
  ['an operation', release({ patchesJson6902: [{ patch: [{ op: 'remove', path: '/a' }], target: WEB }] }, 'v2beta1')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
