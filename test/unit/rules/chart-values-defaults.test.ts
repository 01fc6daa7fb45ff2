import { expect, test } from 'vitest';
import { findings, GIT_CHART, releaseOfChart } from '../../support/rules.js';

const check = (valuesFiles, spec) =>
  findings('chart-values-defaults', releaseOfChart({ valuesFiles, ...spec }), { fromFile: true });

test('warns when the defaults are left out', () => {
  expect(check(['live.yaml'])).toEqual([expect.stringContaining('list "values.yaml" first')]);
  expect(check(['env/live.yaml'], GIT_CHART)).toEqual([
    expect.stringContaining('list "charts/basket/values.yaml" first'),
  ]);
});

test('warns when they come later', () => {
  expect(check(['live.yaml', './values.yaml'])).toEqual([expect.stringMatching(/valuesFiles\[1\]: later files win/)]);
});

test('passes the defaults first, another values.yaml, no files and a variable', () => {
  expect(
    [check(['values.yaml', 'live.yaml']), check(['env/values.yaml'], GIT_CHART), check([]), check(['${FILE}'])].flat(),
  ).toEqual([]);
});
