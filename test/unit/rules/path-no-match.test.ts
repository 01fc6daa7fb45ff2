import { expect, test } from 'vitest';
import { findings, mappedRelease, valuesFrom } from '../../support/rules.js';

const values = { image: { tag: '1' }, init: [{ image: 'x' }, {}] };
const check = (path, spec, options) =>
  findings('path-no-match', mappedRelease({ app: path }, { values, ...spec }), options);

test.each(['$.spec.values.image.tag', '$.spec.values.init[*].image', '$.spec.chart.spec.version', '$.broken.'])(
  'passes %s',
  (path) => {
    expect(check(path)).toEqual([]);
  },
);

test.each([
  ['$.spec.values.app.tag', {}, 'correct it'],
  ['$.spec.values.app.tag', valuesFrom({}), 'valuesFrom is not searched'],
  ['$.spec.values.init.0.image', {}, 'in brackets'],
  ['$.spec.values.image.tga', {}, 'will be created'],
  ['$.spec.chart.spec.version', { chart: undefined, chartRef: { name: 'basket' } }, 'with chartRef'],
])('warns on %s with %j', (path, spec, text) => {
  expect(check(path, spec)).toEqual([expect.stringMatching(new RegExp(`^warn .*${text}`))]);
});

test('passes a fragment', () => {
  expect(check('$.spec.values.app.tag', { chart: undefined }, { fromFile: true })).toEqual([]);
});
