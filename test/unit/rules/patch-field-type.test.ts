import { expect, test } from 'vitest';
import { patched, reporterFor, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-field-type');
const pod = (spec) => patched(`${WEB_HEADER}spec: {template: {spec: ${spec}}}`);

test.each([
  [
    'annotations as a list',
    patched(`${WEB_HEADER}  annotations:\n  - a: b`, null),
    /^deny:6: metadata.annotations is a list[^\n]*$/,
  ],
  ['labels as a list, with a target', patched(`${WEB_HEADER}  labels: [a]`), /^deny:5: /],
  ['labels as a list, without one', patched(`${WEB_HEADER}  labels: [a]`, null), /^warn:5: /],
  ['a list that kustomize reads as a pair', patched(`${WEB_HEADER}  annotations: [a, b]`), /^warn:5: /],
  ['null with a target', patched(`${WEB_HEADER}  labels: {a: null}`), /^warn:5: with a target, null/],
  ['containers as a map', pod('{containers: {name: a}}'), /^warn:5: "containers" has the wrong type; write a list/],
  ['a container without a name', pod('{containers: [{image: a}]}'), /^warn:5: an item of containers has no name/],
  ['a quoted number', patched('- {op: add, path: /spec/replicas, value: "3"}'), /^warn:1: .*write a number/],
  ['a boolean label', patched('- {op: add, path: /metadata/labels/a, value: yes}'), /^warn:1: .*write a string/],
  [
    'a list appended to a list',
    patched('- {op: add, path: /spec/template/spec/tolerations/-, value: [{key: a}]}'),
    /^warn:1: /,
  ],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['null without a target', patched(`${WEB_HEADER}  labels: {a: null}`, null)],
  ['an annotation that kustomize makes a string', patched('- {op: add, path: /metadata/annotations/a, value: true}')],
  ['a variable for postBuild', patched('- {op: add, path: /spec/replicas, value: "${N}"}')],
  ['a list directive', pod('{containers: [{$patch: replace}, {name: a}]}')],
  ["a chart's values", patched('- {op: add, path: /spec/values/containers, value: {a: b}}')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
