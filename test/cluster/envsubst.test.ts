import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expand } from '../../src/syntax/envsubst/expand.js';
import { EnvsubstError, parseTemplate } from '../../src/syntax/envsubst/parse.js';
import { program } from '../support/programs.js';

const VARIABLES = { A: 'ab/a.b-Ab', B: 'b', E: '', N: '2', M: '-3', G: '*a', é: 'Éßé' };
const SEED = 20_260_113;

function real(text) {
  const run = spawnSync(program('flux'), ['envsubst'], { input: text, env: VARIABLES, encoding: 'utf8' });
  if (run.error) throw run.error;
  return run.status === 0 ? run.stdout : undefined;
}

function ours(text) {
  try {
    return expand(parseTemplate(text), { valueOf: ({ name }) => VARIABLES[name] ?? '', unknown: '?' });
  } catch (error) {
    if (error instanceof EnvsubstError) return undefined;
    throw error;
  }
}

const joined = (piece, maxLength) => fc.array(piece, { minLength: 1, maxLength }).map((pieces) => pieces.join(''));
const character = fc.constantFrom(...'aabb/.*?-:$\\ 12', '$$', '\\/', '[a-b]', '[^a]');
const { expression } = fc.letrec((tie) => {
  const operand = fc.oneof(
    { maxDepth: 2 },
    { arbitrary: joined(character, 3), weight: 4 },
    { arbitrary: fc.constantFrom('0', '1', '3', '-2', '20'), weight: 2 },
    { arbitrary: tie('expression'), weight: 1 },
  );
  const tail = fc.oneof(
    fc.constantFrom('', ',', ',,', '^', '^^', ',^', '[0]', '.b', '-d', ':', ':-', '#', '/a'),
    fc.tuple(fc.constantFrom(':-', ':=', '=', ':+', ':?'), joined(operand, 2)).map((parts) => parts.join('')),
    fc.tuple(fc.constantFrom(':', '#', '##', '%', '%%'), operand).map((parts) => parts.join('')),
    fc.tuple(operand, operand).map(([offset, length]) => `:${offset}:${length}`),
    fc
      .tuple(fc.constantFrom('/', '//', '/#', '/%'), operand, fc.option(operand, { nil: '' }))
      .map(([operator, searched, replacement]) => `${operator}${searched}/${replacement}`),
  );
  const name = fc.constantFrom('A', 'A', 'A', 'A', 'B', 'E', 'N', 'M', 'G', 'U', '#A');
  return { expression: fc.tuple(name, tail).map((parts) => `\${${parts.join('')}}`) };
});
const template = joined(fc.oneof({ arbitrary: expression, weight: 3 }, character, fc.constantFrom('}', '${', '$A')), 3);

test.each([
  '$$ $A $${A} $$${B} ${A}$',
  '${A:+x} ${U:+x} ${E:?x} ${U:-$${B}}',
  '${#é} ${é^^} ${é,} ${é:2}',
  '${A:é}',
  '${A//${E}/-} ${A/${E}/-}',
  '${A%[a-b]} ${A%%.*} ${A##*/}',
  '${U-d}',
  '${A:1:-1}',
])('%s', (text) => {
  expect(ours(`${text}\n`)).toBe(real(`${text}\n`));
});

test('what we expand, flux envsubst expands to the same', () => {
  const texts = fc.sample(template, { seed: SEED, numRuns: 5000 });
  // One run takes them all. A text that swallows the line after it cannot be among them, as it fails alone.
  const good = texts.filter((text) => ours(`${text}\n`) !== undefined);
  expect(good.length).toBeGreaterThan(1000);
  const lines = real(`${good.join('\n')}\n`)?.split('\n') ?? [];
  expect(good.map((text) => [text, ours(text)])).toEqual(good.map((text, index) => [text, lines[index]]));
});

test('what we refuse, flux envsubst refuses', () => {
  const texts = fc.sample(template, { seed: SEED, numRuns: 2000 });
  // Each takes a run of its own. The short ones have one fault each.
  const bad = [...new Set(texts)].filter((text) => text.length < 16 && ours(`${text}\n`) === undefined).slice(0, 80);
  expect(bad).toHaveLength(80);
  expect(bad.filter((text) => real(`${text}\n`) !== undefined)).toEqual([]);
}, 120_000);
