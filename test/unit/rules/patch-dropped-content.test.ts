import { expect, test } from 'vitest';
import { patched, reporterFor, SCALE, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-dropped-content');

test.each([
  ['a second document', patched(`${SCALE}---\n# next\n${SCALE}`), /^warn:6: kustomize stops reading/],
  ['an empty first document', patched(`---\n---\n${SCALE}`), /^warn:3: /],
  ['a line left of the first', patched('# why\n  - {op: remove, path: /a}\n- {op: remove, path: /b}'), /^warn:3: /],
  ['text after the end marker', patched(`${WEB_HEADER}...\nspec: {}`), /^warn:6: /],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['markers and comments at the end', patched(`${SCALE}...\n---\n# end`)],
  ['two merge patches', patched(`${WEB_HEADER}---\n${WEB_HEADER}`, null)],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
