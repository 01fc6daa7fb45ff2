import { describe, expect, it } from 'vitest';
import { PastLimit } from '../../../src/syntax/cannot-check.js';
import { tryYamlToJson, yamlToJson } from '../../../src/syntax/go-yaml/to-json.js';
import { MAX_VALUE_DEPTH, parseJson } from '../../../src/syntax/value-limits.js';

const list = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const lines = (count, lineAt) => Array.from({ length: count }, (_, at) => lineAt(at)).join('\n');
// Our own reader leaves a document with this to the `yaml` package.
const RARE = 'rare: !!null\n';
const BOMB = `a0: &a0 [x, x]\n${lines(40, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`)}`;

describe('text that becomes values', () => {
  it.each([
    ['brackets', list(9000)],
    ['dashes', `${'- '.repeat(9000)}x`],
    ['indentation', lines(600, (at) => `${' '.repeat(at)}a:`)],
    ['aliases', `a: &a ${list(300)}\nb: ${'['.repeat(300)}*a${']'.repeat(300)}`],
    ['a rare form', `${RARE}a: ${list(600)}`],
    ['a rare form, past the stack', `${RARE}a: ${list(9000)}`],
  ])('is past the limit when it is too deep by %s', (_, text) => {
    expect(() => tryYamlToJson(text)).toThrow(PastLimit);
    expect(() => tryYamlToJson(text)).toThrow('nests deeper than 500 levels');
  });

  it.each([
    ['doubles 40 times', BOMB],
    ['doubles in a rare form', RARE + BOMB],
    ['holds itself in a rare form', `${RARE}a: &a [*a]`],
  ])('is past the limit when it %s', (_, text) => {
    expect(() => tryYamlToJson(text)).toThrow(PastLimit);
  });

  it('is no YAML when an alias is inside its own anchor, as for Go', () => {
    expect(tryYamlToJson('a: &a [*a]')).toBeUndefined();
  });

  it('has the same limit as YAML and as JSON', () => {
    expect(yamlToJson(list(MAX_VALUE_DEPTH))).toEqual(parseJson(list(MAX_VALUE_DEPTH)));
    expect(() => yamlToJson(list(MAX_VALUE_DEPTH + 1))).toThrow(PastLimit);
    expect(() => parseJson(list(MAX_VALUE_DEPTH + 1))).toThrow(PastLimit);
  });

  it('may use one anchor hundreds of times', () => {
    const text = `base: &base {text: ${'x'.repeat(400)}}\n${lines(300, (at) => `app${at}: *base`)}`;
    expect(yamlToJson(text).app299.text).toHaveLength(400);
  });
});
