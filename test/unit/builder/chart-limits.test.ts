import { describe, expect, test } from 'vitest';
import { readingOf } from '../../../src/builder/charts/chart-reading.js';
import { isDeclared, likelyKey, usageOf } from '../../../src/builder/charts/known-values.js';
import { CannotCheck } from '../../../src/builder/stop.js';
import { chartOf } from '../../support/memory-chart.js';

// Without its limit, each of these runs for minutes or overflows the stack.

const times = (count, itemAt) => Array.from({ length: count }, (_, at) => itemAt(at));
const printing = (text) => chartOf({ 'templates/a.yaml': text });

function nested(levels, aliases) {
  const dependencies = times(aliases, (at) => ({ name: 'sub', alias: `a${at}` }));
  const files = times(levels + 1, (at) => [`${'charts/sub/'.repeat(at)}Chart.yaml`, { name: 'sub', dependencies }]);
  return chartOf(Object.fromEntries(files));
}

test('subcharts count once for each alias', () => {
  expect(nested(2, 9).parts).toHaveLength(91);
  expect(() => nested(8, 9)).toThrow(CannotCheck);
  expect(() => nested(8, 9)).toThrow('over 500 subcharts');
});

test('values that nest too deep are not taken for empty', () => {
  const chart = chartOf({ 'values.yaml': `a: ${'['.repeat(9000)}${']'.repeat(9000)}` });
  expect(() => isDeclared(chart, ['a'])).toThrow(CannotCheck);
});

test.each(['{{ ', '{', '{{/* ', '{{/* }}', '{{ "\\', '\\"'])('a template of 300,000 times %s is read', (piece) => {
  const chart = printing(`{{ .Values.a }}{{ ${piece.repeat(300_000)}lookup`);
  expect(readingOf(chart).usesLookup).toBe(false);
  expect(usageOf(chart, {}).mayRead(['a'])).toBe(true);
});

test('lookup counts in an action, and not in a comment or in text', () => {
  expect(readingOf(printing('{{- if (lookup "v1" "Secret" "a" "b") }}')).usesLookup).toBe(true);
  expect(readingOf(printing('{{/* {{ lookup "v1" }} */}}{{ .a }} lookup table')).usesLookup).toBe(false);
});

describe('every value counts as read by a template with', () => {
  const fanOut = `{{ $a = or ${times(20, (at) => `$a.k${at}`).join(' ')} }}`;
  test.each([
    ['deep blocks', '{{ if 1 }}'.repeat(20_000)],
    ['deep brackets', `{{ ${'('.repeat(20_000)}1${')'.repeat(20_000)} }}`],
    ['ever more places', `{{ $a := .Values }}${fanOut.repeat(12)}`],
    ['many variables in many blocks', times(50_000, (at) => `{{ $v${at} := 1 }}{{ if 1 }}{{ end }}`).join('')],
    ['a long chain of maps', `{{ $a := .Values }}${'{{ $a := dict "k" $a }}'.repeat(20_000)}{{ toYaml $a }}`],
  ])('%s', (_, text) => {
    expect(usageOf(printing(text), {}).mayRead(['any'])).toBe(true);
  });
});

test('a schema that takes itself in many times still declares its keys', () => {
  const chart = chartOf({
    'values.schema.json': { $ref: '#/a', a: { properties: { port: {} }, allOf: times(200, () => ({ $ref: '#/a' })) } },
  });
  expect([isDeclared(chart, ['port']), isDeclared(chart, ['host'])]).toEqual([true, false]);
});

test('a subchart may be named global', () => {
  const chart = chartOf({ 'values.yaml': { port: 1 }, 'charts/global/Chart.yaml': { name: 'global' } });
  expect(likelyKey(chart, ['prot'], 1)).toEqual(['port']);
});

test('no key is suggested for a very long one', () => {
  const long = 'a'.repeat(200_000);
  expect(likelyKey(printing(`{{ .Values.${long}b }}`), [`${long}c`], 1)).toBeUndefined();
});
