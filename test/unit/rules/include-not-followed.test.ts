import { expect, test } from 'vitest';
import { findings, GIT_CHART, gitRepository, helmChart, release, releaseOfChart } from '../../support/rules.js';

const include = [{ repository: { name: 'shared' } }];
const source = (spec = { include }, metadata = {}) => gitRepository(spec, { name: 'platform', ...metadata });
const check = (object, others = [source()]) => findings('include-not-followed', object, { others });

test.each([undefined, 'ChartVersion'])('warns under the strategy %s', (reconcileStrategy) => {
  expect(check(releaseOfChart({ ...GIT_CHART, reconcileStrategy }))).toEqual([
    expect.stringMatching(/^warn spec.chart.spec.reconcileStrategy: .*platform.*write reconcileStrategy: Revision/),
  ]);
  expect(check(helmChart({ ...GIT_CHART, reconcileStrategy }))).toHaveLength(1);
});

test("looks in the sourceRef's namespace", () => {
  const object = releaseOfChart({ sourceRef: { ...GIT_CHART.sourceRef, namespace: 'flux-system' } });
  expect(check(object, [source({ include }, { namespace: 'flux-system' })])).toHaveLength(1);
  expect(check(object)).toEqual([]);
});

test('is silent under Revision, without includes, and for other sources', () => {
  expect(check(releaseOfChart({ ...GIT_CHART, reconcileStrategy: 'Revision' }))).toEqual([]);
  expect(check(releaseOfChart(GIT_CHART), [source({})])).toEqual([]);
  expect(check(releaseOfChart(GIT_CHART), [])).toEqual([]);
  expect(check(releaseOfChart({ sourceRef: { kind: 'Bucket', name: 'platform' } }))).toEqual([]);
  expect(check(release())).toEqual([]);
});
