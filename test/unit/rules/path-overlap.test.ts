import { expect, test } from 'vitest';
import { findings, mappedRelease } from '../../support/rules.js';

const values = { init: [{ name: 'a', image: 'x' }, { name: 'b' }] };
const check = (one, two) =>
  findings('path-overlap', mappedRelease({ two: `$.spec.values${two}`, one: `$.spec.values${one}` }, { values }));

test.each([
  ['.init[0].image', "['init'][?(@.name=='a')].image"],
  ['.init[*].image', '.init[1].image'],
  ['.init[*].image', '.init[*].image'],
])('denies %s with %s, once', (one, two) => {
  expect(check(one, two)).toEqual([
    expect.stringMatching(/^deny .*\/two"\]: path.fluxgate.dev\/one also sets spec.values.init/),
  ]);
});

test('admits paths to different fields', () => {
  expect(check('.init[0].image', '.init[1].image')).toEqual([]);
});
