import { readdirSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ResultCache } from '../../../src/builder/cache.js';
import { folderWith } from '../../support/check.js';

const entriesIn = (folder) => readdirSync(join(folder, 'results')).map((name) => join(folder, 'results', name));
const inputs = (text) => Buffer.from(text);

test('a result is found by its inputs alone, and a damaged one is absent', () => {
  const folder = folderWith({});
  new ResultCache(folder).set(inputs('a'), 'result');
  const cache = new ResultCache(folder);
  expect([cache.get(inputs('a')), cache.get(inputs('b'))]).toEqual(['result', undefined]);
  truncateSync(entriesIn(folder)[0], 30);
  expect(cache.get(inputs('a'))).toBeUndefined();
});

test('past its size, what was used longest ago goes', () => {
  const folder = folderWith({});
  const cache = new ResultCache(folder, 2500);
  for (const name of ['a', 'b', 'c']) cache.set(inputs(name), name.repeat(1000));
  for (const path of entriesIn(folder)) utimesSync(path, 1, 1);
  for (const name of ['a', 'c']) cache.get(inputs(name));
  cache.trim();
  expect(['a', 'b', 'c'].filter((name) => cache.get(inputs(name)))).toEqual(['a', 'c']);
});

test('a folder that cannot be made names the flag', () => {
  expect(() => new ResultCache(join(folderWith({ file: '' }), 'file'))).toThrow(/pass --cache-dir/);
});
