import { expect, test } from 'vitest';
import { findings, withData } from '../../support/rules.js';

const check = (data, entry) => findings('values-data-misread', ...withData(data, { targetPath: 'a.b', ...entry }));

test.each([
  ['x,y', 'comma'],
  ['"x,y"', 'comma'],
  ['x,y=z', 'comma'],
  ['["x","y"]', 'comma'],
  ['{"x":1}', 'as a list'],
  ['{x', 'as a list'],
  ['DOMAIN\\user', 'backslash'],
  ['x\n', 'newline'],
  ['x: 1\ny: 2\n', 'one string'],
  ['- x\n- y\n', 'one string'],
])('warns on %j', (data, text) => {
  expect(check(data)).toEqual([expect.stringContaining(text)]);
});

test.each([
  'x',
  'x\\,y',
  '{x,y}',
  '"1.10"',
  'a=b',
  'x\\\\y',
  'https://example.com:8443',
  '-----BEGIN X-----\nabc\n-----END X-----\n',
  '${A},${B}',
])('passes %j', (data) => {
  expect(check(data)).toEqual([]);
});

test("passes literal data and a file's text", () => {
  expect(check('x,y', { literal: true })).toEqual([]);
  expect(check('x: 1\ny: 2\n', { targetPath: 'files.app\\.yaml' })).toEqual([]);
});
