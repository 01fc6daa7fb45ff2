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
