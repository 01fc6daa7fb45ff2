import { expect, test } from 'vitest';
import { patched, reporterFor, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-template');

test.each([
  ['a JSON patch', patched('- op: add\n  path: /a\n  value: {{ .Values.a }}'), /^deny:3: Helm does not render/],
  ['a merged field', patched(`${WEB_HEADER}spec:\n  a: {{ .Values.a }}`), /^deny:6: /],
  ['the name', patched('kind: A\nmetadata:\n  name: {{ .Release.Name }}'), /^deny:3: /],
  ['a label without a target', patched(`${WEB_HEADER}  labels:\n    a: {{ .A }}`, null), /^deny:6: /],
  ['a label with a target', patched(`${WEB_HEADER}  labels:\n    a: {{ .A }}`), /^warn:6: /],
  ['a list item', patched(`${WEB_HEADER}spec:\n  a:\n  - {{ .A }}`), /^warn:7: /],
  ['a patch that deletes', patched(`$patch: delete\n${WEB_HEADER}spec: {{ .A }}`), /^warn:6: /],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([['a template in quotes', patched('- {op: add, path: /a, value: "{{ $labels.pod }}"}')]])(
  'is silent on %s',
  (_, object) => expect(report(object)).toBe(''),
);
