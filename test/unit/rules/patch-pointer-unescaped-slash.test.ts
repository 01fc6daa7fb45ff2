import { expect, test } from 'vitest';
import { patched, reporterFor } from '../../support/patch-review.js';

const report = reporterFor('patch-pointer-unescaped-slash');
const at = (path) => patched(`- op: add\n  path: ${path}\n  value: x`);

test.each([
  ['an annotation', at('/metadata/annotations/a.io/b'), /^deny:2: .*write path "\/metadata\/annotations\/a.io~1b"/],
  ['a pod label', at('/spec/template/metadata/labels/team/name'), /^deny:2: /],
  ['a job template', at('/spec/jobTemplate/spec/template/metadata/labels/a.io/b'), /^deny:2: /],
  ['from', patched('- {op: move, from: /metadata/labels/a.io/b, path: /c}'), /^deny:1: .*write from /],
  [
    'a key added to a new map',
    patched('- {op: add, path: /metadata/labels, value: {}}\n- {op: add, path: /metadata/labels/a.io/b, value: c}'),
    /^deny:2: /,
  ],
  ['a node selector', at('/spec/template/spec/nodeSelector/kubernetes.io/os'), /^warn:2: /],
  ["a chart's values", at('/spec/values/podAnnotations/prometheus.io/scrape'), /^warn:2: /],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['an escaped slash', at('/metadata/annotations/a.io~1b')],
  ['a map of the same name in values', at('/spec/values/labels/pod/team')],
  [
    'a map that the patch made',
    patched('- {op: add, path: /metadata/labels, value: {a: {}}}\n- {op: add, path: /metadata/labels/a/b, value: c}'),
  ],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));

const removing = (path, target) => patched(`- {op: remove, path: ${path}}`, target);

test.each([
  { kind: 'Thing' },
  { kind: 'Deployment|Thing' },
  { kind: 'Deployment', group: 'x.example' },
  { name: 'web' },
])("denies only in the object's own metadata where %j may select a custom resource", (target) => {
  expect(report(removing('/spec/template/metadata/annotations/0/value', target))).toBe('');
  expect(report(removing('/spec/jobTemplate/metadata/labels/team/name', target))).toMatch(/^warn:1: /);
  expect(report(removing('/metadata/labels/team/name', target))).toMatch(/^deny:1: /);
});

test.each([{ kind: '(Deployment|StatefulSet)' }, { group: 'apps' }])('denies in the pod template of %j', (target) => {
  expect(report(removing('/spec/template/metadata/labels/team/name', target))).toMatch(/^deny:1: /);
});

test("a custom resource's template that the patch itself closes is still denied", () => {
  const operations = [
    '- {op: add, path: /spec/template/metadata/labels, value: {}}',
    '- {op: add, path: /spec/template/metadata/labels/a/b, value: c}',
  ];
  expect(reporterFor('patch-cannot-apply')(patched(operations.join('\n'), { kind: 'Thing' }))).toMatch(/^deny:2: /);
});
