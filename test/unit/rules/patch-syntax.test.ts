import { expect, test } from 'vitest';
import { kustomization, patched, release, reporterFor, SCALE, WEB } from '../../support/patch-review.js';

const report = reporterFor('patch-syntax');

test.each([
  ['an empty patch', patched(' \n'), /^deny:1: the patch is empty/],
  [
    'an entry without a patch',
    release({ patches: [{ path: 'scale.yaml', target: WEB }] }),
    /^deny:1: the patch is empty/,
  ],
  ['the line as written, blank lines and CRLF included', patched('\r\n\r\n- op: add\r\n\tpath: /a'), /^deny:4: a tab/],
  ['a trailing comma in JSON', patched('[\n{"op": "remove", "path": "/a"},\n]'), /^deny:2: .*remove the comma/],
  ['a comment in JSON', patched('[{"op": "remove", "path": "/a"}] # why'), /^deny:1: .*remove the comment/],
  ['an operation without its dash', patched('op: remove\npath: /a'), /^deny:1: a JSON patch is a list/],
  ['a colon in a bare value', patched(`${SCALE}  note: a: b`), /^deny:4: a value with ": "/],
  ['each item that is no map', patched('- remove\n- /a'), /^deny:1: .*\ndeny:2: /],
  [
    'a variable that only postBuild would fill',
    kustomization({ patches: [{ patch: '[{"value": ${N}}]' }] }),
    /^deny:1: /,
  ],
  [
    'a string in patchesStrategicMerge',
    release({ patchesStrategicMerge: ['kind: A'] }, 'v2beta1'),
    /^deny: this is plain text/,
  ],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['a list in brackets after a comment', patched('# why\n[{op: remove, path: /a},]')],
  ['lines that YAML 1.2 finds under-indented', patched('- op: add\n  path: /a\n  value: [\nb,\n"c\nd"]')],
  ['a broken second document', patched(`${SCALE}---\n"`)],
  ['what Go might read either way', patched('- op: !!binary cmVtb3Zl\n  path: /a')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));

test('in a file, judges only what substitution and decryption cannot change', () => {
  const inFile = (patch) => report(patched(patch), { fromFile: true });
  expect(inFile('[{"op": "add", "path": "/a", "value": ${N:=1}}]')).toBe('');
  expect(inFile('- {op: add, path: /a, value: ${N}}')).toBe('');
  expect(inFile(`${SCALE}\${MORE_OPERATIONS}`)).toBe('');
  expect(inFile('ENC[AES256_GCM,data:YQ==,type:str]')).toBe('');
  expect(inFile('- op: add\n\tpath: /a\n  value: ${N}')).toMatch(/^deny:2: a tab/);
});

test('an old fault stays old when it moves, and another line is a new one', () => {
  const oldObject = patched('- op: add\n\tpath: /a');
  const moved = release({
    patches: [
      { patch: SCALE, target: WEB },
      { patch: '# why\n- op: add\n\tpath: /a', target: WEB },
    ],
  });
  expect(report(moved, { oldObject })).toMatch(/^warn:3: /);
  expect(report(patched('- op: add\n\tpath: /b'), { oldObject })).toMatch(/^deny:2: /);
});

test('never quotes a value', () => {
  expect(report(patched('- op: add\n  path: /a\n  value: "hunter2'))).toMatch(/^deny:3: (?!.*hunter2)/);
});
