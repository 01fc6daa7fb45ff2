import { expect, test } from 'vitest';
import { patched, reporterFor, SCALE, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-target-unmatchable');

test.each([
  ...[
    [{ kind: 'statefulset' }, 'write "StatefulSet"'],
    [{ kind: 'Job|Ingresses' }, 'write "Ingress"'],
    [{ kind: 'widget' }, 'write "Widget"'],
    [{ kind: 'Job,CronJob' }, 'write a|b'],
    [{ version: 'apps/v1' }, 'has a slash'],
    [{ version: 'apps' }, 'not an API version'],
    [{ group: 'core' }, 'no group "core"'],
    [{ group: 'apps', kind: 'Job' }, 'write batch'],
    [{ kind: 'ClusterRole', namespace: 'a' }, 'has no namespace'],
    [{ name: '${APP}' }, 'not substituted'],
    [{ labelSelector: 'a=b,a=c' }, 'two values'],
    [{ labelSelector: 'a=b,!a' }, 'both set and absent'],
    [{ labelSelector: 'a in ()' }, 'only an empty'],
  ].map(([target, advice]) => [JSON.stringify(target), patched(SCALE, target), advice]),
  ['a merge patch without apiVersion', patched('kind: Job\nmetadata: {name: a}', null), /^warn:1: .*needs apiVersion/],
  ['a merge patch in the wrong group', patched(WEB_HEADER.replace('apps/', ''), null), /^warn:1: .*write apps/],
  ['a pattern as a name', patched(WEB_HEADER.replace('web', 'web-.*'), null), /^warn:4: .*must be exact/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ...[
    { group: 'serving.knative.dev', kind: 'Service' },
    { kind: '(Job|CronJob)' },
    { kind: '(?i)job' },
    { name: 'system:a.b' },
    { labelSelector: 'a in (b,c),a=c' },
  ].map((target) => [JSON.stringify(target), patched(SCALE, target)]),
  ['any identity beside a target', patched('kind: unused\nmetadata: {name: "*"}')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));

test('in a file, a parent may substitute the variable', () => {
  expect(report(patched(SCALE, { name: '${APP}' }), { fromFile: true })).toBe('');
});
