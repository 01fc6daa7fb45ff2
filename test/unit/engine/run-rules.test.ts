import { expect, test } from 'vitest';
import { denialMessage, warningLines } from '../../../src/engine/answer.js';
import { judgeBuild, judgeFile } from '../../../src/engine/judge-repository.js';
import { defaultPolicy } from '../../../src/engine/policy/default.js';
import { judgeObject } from '../../../src/engine/run-rules.js';

const noNegatives = {
  id: 'no-negatives',
  severity: 'deny',
  kinds: ['HelmRelease'],
  check: ({ object }) =>
    object.list.flatMap((value, index) =>
      value < 0 ? { field: ['list', index], message: `${value} is negative` } : [],
    ),
};
const review = (object, oldObject, rules = [noNegatives]) =>
  judgeObject({ kind: 'HelmRelease', object, oldObject }, { ...defaultPolicy, rules });

test.each([
  ['a new fault', [-1], [1], ['deny']],
  ['an old fault that moved', [1, -1], [-1], ['warn']],
  ['another fault in its place', [-2], [-1], ['deny']],
  ['a second copy of an old fault', [-1, -1], [-1], ['warn', 'deny']],
])('%s', (_, list, oldList, severities) => {
  expect(review({ list }, { list: oldList }).findings.map(({ severity }) => severity)).toEqual(severities);
});

test('an object that is being deleted is not judged, but a creation cannot claim to be', () => {
  const deleting = { list: [-1], metadata: { deletionTimestamp: 'now' } };
  expect(review(deleting, { ...deleting, list: [] }).findings).toEqual([]);
  expect(review(deleting).findings).toHaveLength(1);
});

test('a rule that throws denies nothing, and the others still run', () => {
  const broken = {
    ...noNegatives,
    id: 'broken',
    *check() {
      yield { field: [], message: 'half way' };
      throw new Error('bug');
    },
  };
  expect(review({ list: [-1] }, undefined, [broken, noNegatives])).toMatchObject({
    findings: [{ rule: 'no-negatives' }],
    failures: [{ id: 'broken' }],
  });
});

test.each([
  ['file', (policy) => judgeFile({}, {}, policy)],
  ['build', (policy) => judgeBuild({ objects: [] }, policy)],
  ['change', (policy) => judgeBuild({ objects: [] }, policy, { objects: [] })],
])('rules that need a %s get the same guard, and run only where that is given', (needs, judge) => {
  const rule = (id, check) => ({ id, needs, severity: 'deny', check });
  const rules = [
    noNegatives,
    rule('broken', () => undefined.length),
    rule('sure', () => [{ field: [], message: 'a' }]),
    rule('unsure', () => [{ field: [], message: 'a', doubtful: true }]),
  ];
  expect(judge({ ...defaultPolicy, rules })).toMatchObject({
    findings: [
      { rule: 'sure', severity: 'deny' },
      { rule: 'unsure', severity: 'warn' },
    ],
    failures: [{ id: 'broken' }],
  });
  expect(review({ list: [] }, undefined, rules)).toEqual({ findings: [], failures: [] });
});

test.each([
  ['file', (policy) => judgeFile({}, {}, policy)],
  ['build', (policy) => judgeBuild({ objects: [] }, policy)],
  ['change', (policy) => judgeBuild({ objects: [] }, policy, { objects: [] })],
])('in a %s, no number of warnings hides a denial', (needs, judge) => {
  const faults = [...Array(5000).fill({ field: [], message: 'a', doubtful: true }), { field: [], message: 'last' }];
  const rules = [{ id: 'many', needs, severity: 'deny', check: () => faults }];
  expect(judge({ ...defaultPolicy, rules }).findings.at(-1)).toMatchObject({ message: 'last', severity: 'deny' });
});

test('what the rules share is worked out once for each object of a review', () => {
  const read = [];
  const work = ({ object }) => read.push(object.list);
  const sharing = (id) => ({
    ...noNegatives,
    id,
    check: (subject) => (subject.once(work), noNegatives.check(subject)),
  });
  review({ list: [-1] }, { list: [-2] }, [sharing('one'), sharing('two')]);
  expect(read).toEqual([[-1], [-2]]);
});

const finding = (severity, message) => ({ rule: 'a', severity, field: ['spec', 'a.b', 0], line: 2, message });

test('warnings are single lines within what the API server passes on', () => {
  expect(warningLines([finding('warn', 'one\r\ntwo')])).toEqual(['spec["a.b"][0], line 2: one two (a)']);
  const lines = warningLines(Array(100).fill(finding('warn', 'x'.repeat(5000))));
  expect(lines.join('').length).toBeLessThan(4096);
  expect(lines.slice(-2)).toEqual([expect.stringMatching(/x\.\.\. \(a\)$/), expect.stringContaining('97 more')]);
});

test('a denial never reads as an immutable field, which would make a forcing Flux delete the object', () => {
  expect(denialMessage([finding('deny', '"is immutable", "immutable field"')])).not.toMatch(
    /is[ \t]immutable|immutable[ \t]field/,
  );
});
