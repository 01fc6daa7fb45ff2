import { expect, test } from 'vitest';
import { findings, GIT_CHART, helmChart, releaseOfChart } from '../../support/rules.js';

const inGit = (valuesFiles, spec) =>
  findings('chart-values-path', releaseOfChart({ ...GIT_CHART, valuesFiles, ...spec }), { fromFile: true });
const inPackage = (...valuesFiles) => findings('chart-values-path', helmChart({ valuesFiles }));

test('in Git, gives the path from the root', () => {
  expect(inGit(['./values.yaml', 'live.yaml'])).toEqual([
    expect.stringContaining('"./charts/basket/values.yaml"'),
    expect.stringContaining('"./charts/basket/live.yaml"'),
  ]);
  expect(inGit(['charts/basket/values.yaml', '../common.yaml'])).toEqual([
    expect.stringContaining('"./charts/common.yaml"'),
  ]);
});

test('in Git, passes paths that may be meant', () => {
  expect(inGit(['charts/basket/values.yaml', 'live.yaml', 'env/live.yaml', '../../env/live.yaml'])).toEqual([]);
  expect(inGit(['values.yaml'], { chart: './' })).toEqual([]);
  expect(inGit(['live.yaml'], { chart: 'charts/basket-1.0.0.tgz' })).toEqual([]);
  expect(inGit(['${FILE}'])).toEqual([]);
});

test.each(['./charts/basket/values.yaml', '../live.yaml', '/live.yaml', 'https://example.com/live.yaml'])(
  'in a package, warns on %s',
  (path) => {
    expect(inPackage(path)).toEqual([expect.stringMatching(/^warn spec.valuesFiles\[0\]/)]);
  },
);

test("in a package, passes the package's paths", () => {
  expect(inPackage('values.yaml', './live.yaml', 'ci/small.yaml')).toEqual([]);
});
