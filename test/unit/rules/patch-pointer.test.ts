import { expect, test } from 'vitest';
import { patched, reporterFor } from '../../support/patch-review.js';

const report = reporterFor('patch-pointer');
const at = (path) => patched(`- op: add\n  path: '${path}'\n  value: 1`);

test.each([
  ['dots', at('spec.replicas'), 'deny:2: path "spec.replicas" is not a JSON pointer; write "/spec/replicas"'],
  ['JSONPath', at('$.spec.containers[0].image'), 'write "/spec/containers/0/image"'],
  ['a dotted label', at('metadata.labels.a.b'), 'write "/metadata/labels/a.b"'],
  ['an empty path', at(''), /^deny:2: path "" is the whole object/],
  ['from', patched('- {op: copy, from: a, path: /b}'), /^deny:1: from "a"/],
  ['no leading slash', at('spec/replicas'), /^warn:2: .*reads it as "\/replicas"; write "\/spec\/replicas"/],
  ['dots after a slash', at('/spec.replicas'), /^warn:2: .*write "\/spec\/replicas"/],
  ['brackets', at('/spec/rules[0]/host'), /^warn:2: .*write "\/spec\/rules\/0\/host"/],
  ['a wildcard', at('/spec/rules/*/host'), /^warn:2: .*wildcard/],
  ['a trailing slash', at('/spec/rules/'), /^warn:2: .*empty step/],
  ['a bad escape', at('/data/a~2b'), /^warn:2: .*escapes nothing/],
  ['a dash in the middle', at('/spec/rules/-/host'), /^warn:2: .*only appends/],
  ['a name for an index', at('/spec/template/spec/containers/web/image'), /^warn:2: .*needs an index/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ...['/spec/rules/-', '/spec/template/spec/containers/-1/image', '/data/app.properties', '/data/a~0~1b'].map(
    (path) => [path, at(path)],
  ),
  ['replacing the whole object', patched('- {op: replace, path: "", value: {}}')],
  ['a from that is ignored', patched('- {op: remove, from: a, path: /b}')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
