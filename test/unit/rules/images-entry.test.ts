import { expect, test } from 'vitest';
import { kustomization, reporterFor } from '../../support/patch-review.js';

const report = reporterFor('images-entry');
const DIGEST = `sha256:${'a'.repeat(64)}`;
const image = (fields) => kustomization({ images: [{ name: 'web', ...fields }] });

test.each([
  ['a name that does not compile', image({ name: 'web[', newTag: 'a' }), /^deny: .*crashes/],
  ['an empty name', image({ name: '', newTag: 'a' }), /^warn: an empty name/],
  ['an entry that sets nothing', image({}), /^warn: the entry changes nothing/],
  ['a tag in newName', image({ newName: 'a.io/b:1' }), /^warn: .*move the tag/],
  ['a digest in newTag', image({ newTag: DIGEST }), /^warn: .*move it to digest/],
  ['a digest without its algorithm', image({ digest: 'a'.repeat(64) }), /^warn: .*not a digest/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['a registry with a port', image({ newName: 'a.io:5000/b', digest: DIGEST })],
  ['a tag with its digest', image({ newTag: `1.0@${DIGEST}` })],
  ['a star, which compiles here', image({ name: '*', newTag: 'a' })],
  ['a variable for postBuild', image({ newTag: '${TAG}' })],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
