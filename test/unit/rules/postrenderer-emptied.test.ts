import { expect, test } from 'vitest';
import { release, reporterFor } from '../../support/patch-review.js';

const report = reporterFor('postrenderer-emptied');

test.each([
  ['an empty kustomize', release({}), /^warn: the post-renderer changes nothing/],
  ['empty lists', release({ patches: [], images: [] }), /^warn: /],
  ['a list that v2 drops', release({ patchesStrategicMerge: [{}] }), /^warn: /],
  ['a missing kustomize', release(undefined), /^warn: the post-renderer has no kustomize/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['images alone', release({ images: [{ name: 'a' }] })],
  ['a list that v2beta2 has', release({ patchesStrategicMerge: [{}] }, 'v2beta2')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
