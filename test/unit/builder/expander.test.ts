import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Expander } from '../../../src/builder/cluster/expander.js';
import { Known } from '../../../src/builder/cluster/known.js';

// A made-up kind. It makes the objects of `spec.makes`, and copies the ConfigMap `spec.from` to one of its own name.

const idOf = (name) => ({ kind: 'ConfigMap', namespace: 'shop', name });
const map = (name, text) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'shop', name },
  data: { text },
});
const copier = (name, spec) => ({
  apiVersion: 'example.com/v1',
  kind: 'Copier',
  metadata: { namespace: 'shop', name },
  spec,
});
const built = (value) => ({ value, applier: { value: {} } });

async function expand(makes, { only, signal = new AbortController().signal, wait } = {}) {
  const expanded = [];
  const known = new Known({ outside: [], live: [] });
  const maker = {
    plural: 'copiers',
    takes: ({ value }) => value.kind === 'Copier',
    needs: ({ value: { spec } }) =>
      spec.from ? [{ id: idOf(spec.from), content: known.find(idOf(spec.from))?.data }] : [],
    async expand({ value: { metadata, spec } }) {
      expanded.push(metadata.name);
      const copy = spec.from ? [map(metadata.name, `${known.find(idOf(spec.from))?.data.text}+`)] : [];
      await wait;
      return { objects: [...copy, ...(spec.makes ?? [])].map(built), unchecked: [], isCurrent: () => true };
    },
  };
  await new Expander(built(copier('root', { makes })), known, {
    makers: [maker],
    expand: ({ definition }) => maker.expand(definition),
    onProgress() {},
    signal,
  }).run(({ key, parent }) => only === undefined || !parent || key.endsWith(`/${only}`));
  return { expanded, textOf: (name) => known.find(idOf(name))?.data.text };
}

const CHAIN = [map('a', 'x'), copier('b', { from: 'a' }), copier('c', { from: 'b' }), copier('d', { from: 'c' })];

test('in any order, each part is expanded once, after what it needs', async () => {
  const orders = fc.shuffledSubarray(CHAIN, { minLength: CHAIN.length });
  await fc.assert(
    fc.asyncProperty(orders, async (makes) => {
      const { expanded, textOf } = await expand(makes);
      expect(textOf('d')).toBe('x+++');
      expect(expanded).toEqual(['root', 'b', 'c', 'd']);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test('a part that had to do without is expanded again when its need turns up', async () => {
  const { textOf } = await expand([
    copier('b', { from: 'a' }),
    copier('late', { from: 'none', makes: [map('a', 'x')] }),
  ]);
  expect(textOf('b')).toBe('x+');
});

test('a part that feeds itself comes to an end', async () => {
  const { expanded } = await expand([copier('b', { from: 'b' })]);
  expect(expanded).toHaveLength(11);
});

test('what is not asked for is not expanded', async () => {
  expect((await expand(CHAIN, { only: 'b' })).expanded).toEqual(['root', 'b']);
});

test('a signal ends it without waiting for the work under way', async () => {
  const controller = new AbortController();
  const running = expand(CHAIN, { signal: controller.signal, wait: new Promise(() => {}) });
  controller.abort(new Error('stopped'));
  await expect(running).rejects.toThrow('stopped');
});
