import { expect, test } from 'vitest';
import { patched, release, reporterFor, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-merge-identity');

test.each([
  ['both fields', patched('spec:\n  replicas: 3'), /^deny:1: .*needs kind.*\ndeny:1: .*needs metadata.name/],
  ['a null name', patched('kind: A\nmetadata:\n  name: ~'), /^deny:3: .*needs metadata.name/],
  ['a second document', patched(`${WEB_HEADER}---\nmetadata: {name: a}`, null), /^deny:6: .*needs kind/],
  ['an item of a list', patched('kind: PodList\nitems:\n- kind: Pod', null), /^deny:3: /],
  [
    'an object in patchesStrategicMerge',
    release({ patchesStrategicMerge: [{ kind: 'A' }] }, 'v2beta1'),
    /^deny: .*needs metadata.name/,
  ],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['a map that merges nothing', patched('<<: {}')],
  ['a missing apiVersion', patched('kind: A\nmetadata: {name: a}')],
  ['a name from a merge key', patched('kind: A\nmetadata:\n  <<: [{a: b}, {name: a}]')],
  ['a list kind without items', patched('kind: AllowList\nspec: {}')],
  ['patchesStrategicMerge under v2, which drops it', release({ patchesStrategicMerge: [{ kind: 'A' }] })],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
