import { describe, expect, test } from 'vitest';
import { findings, flux1Release } from '../../support/rules.js';

const check = (annotations, values, options) =>
  findings('flux1-path-syntax', flux1Release({ values }, { annotations }), options);

describe.each(['repository', 'registry', 'tag'])('%s', (role) => {
  test.each([
    ['', 'the path is empty'],
    ['$.app.image', 'not a JSONPath; write "app.image"'],
    ['$.spec.values.app.image', 'write "app.image"'],
    ['{{ .Values.app.image }}', 'without braces; write "app.image"'],
    ['.app.image', 'at character 1'],
    ['app..image', 'at character 5'],
    ['app.image.', 'at character 10'],
  ])('denies %j', (path, text) => {
    expect(check({ [`${role}.fluxcd.io/app`]: path })).toEqual([expect.stringContaining(text)]);
  });
});

test('admits dotted paths, filters, odd keys that exist, and variables in files', () => {
  expect(check({ 'tag.fluxcd.io/a': 'my-app.tag', 'filter.fluxcd.io/a': 'regexp:a{2}.' })).toEqual([]);
  expect(check({ 'tag.fluxcd.io/a': '$.tag' }, { $: { tag: 'v1' } })).toEqual([]);
  expect(check({ 'tag.fluxcd.io/a': '${APP}.tag' }, {}, { fromFile: true })).toEqual([]);
});
