import { expect, test } from 'vitest';
import { heldKeysOf } from '../../../src/explain/story/held-values.js';
import { helmRelease } from '../../support/objects.js';

function changes(before, after, { kind = 'ConfigMap', targetPath, show = true } = {}) {
  const holding = (text) => ({ data: { key: kind === 'Secret' && text ? btoa(text) : text } });
  const release = helmRelease('a', 'b', { valuesFrom: [{ kind, name: 'copy', valuesKey: 'key', targetPath }] });
  const pin = { kind, source: 'values', snapshot: 'copy' };
  return heldKeysOf(release, { pin, keys: ['key'], snapshot: holding(before), source: holding(after) }, show)[0]
    .changes;
}

test('names each leaf that differs, with its text as written', () => {
  expect(changes('image: {tag: 1.9, name: a}\nold: [1]', 'image: {tag: 1.10, name: a}\nnew: {a.b: c}')).toEqual([
    { path: 'image.tag', change: 'changed', deployed: '1.9', held: '1.10' },
    { path: 'old', change: 'removed', deployed: ['1'] },
    { path: 'new["a.b"]', change: 'added', held: 'c' },
  ]);
  expect(changes('a: 1', 'a: 1 # why')).toEqual([]);
  expect(changes('a: 1', undefined)).toEqual([{ path: 'a', change: 'removed', deployed: '1' }]);
});

test.each(['a: [', 'a: &x {b: *x}', 'just text'])('a text that is no map is one value: %s', (text) => {
  expect(changes('a: 1', text, { show: false })).toEqual([{ path: '', change: 'changed' }]);
});

test("a Secret's values are never given, nor taken for keys", () => {
  expect(changes('pin: one', 'pin: two', { kind: 'Secret' })).toEqual([{ path: 'pin', change: 'changed' }]);
  expect(changes('one: x', 'two: x', { kind: 'Secret', targetPath: 'db.pin' })).toEqual([
    { path: 'db.pin', change: 'changed' },
  ]);
});
