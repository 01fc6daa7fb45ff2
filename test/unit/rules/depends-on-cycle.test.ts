import fc from 'fast-check';
import { expect, test } from 'vitest';
import { indexRelated } from '../../../src/model/related.js';
import { findings, kustomization, release } from '../../support/rules.js';

const node = (name, names, metadata) =>
  kustomization({ dependsOn: names.map((other) => ({ name: other })) }, { name, ...metadata });

test('reports each cycle once, on its first object, at the first entry that leads back', () => {
  const graphs = fc.array(fc.uniqueArray(fc.nat(7), { maxLength: 3 }), { minLength: 8, maxLength: 8 });
  const property = fc.property(graphs, (graph) => {
    const reaches = (from, to) => {
      const seen = new Set([from]);
      for (const one of seen) for (const next of graph[one]) seen.add(next);
      return seen.has(to);
    };
    const objects = graph.map((edges, n) =>
      node(
        `n${n}`,
        edges.map((to) => `n${to}`),
      ),
    );
    const related = indexRelated(objects);
    for (const [n, edges] of graph.entries()) {
      const expected = edges.flatMap((to, index) =>
        to !== n && reaches(to, n) ? expect.stringContaining(`dependsOn[${index}]`) : [],
      );
      const isFirst = !graph.some((_, other) => other < n && reaches(n, other) && reaches(other, n));
      expect(findings('depends-on-cycle', objects[n], { related })).toEqual(isFirst ? expected.slice(0, 1) : []);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('follows namespaces, and a readyExpr breaks the cycle', () => {
  const a = release({ dependsOn: [{ name: 'basket', namespace: 'store' }] });
  const back = (entry) => ({
    others: [release({ dependsOn: [{ name: 'basket', namespace: 'shop', ...entry }] }, { namespace: 'store' })],
  });
  expect(findings('depends-on-cycle', a, back({}))).toHaveLength(1);
  expect(findings('depends-on-cycle', a, back({ namespace: 'third' }))).toEqual([]);
  expect(findings('depends-on-cycle', a, back({ readyExpr: 'true' }))).toEqual([]);
});

test('does not join environments', () => {
  const bare = { namespace: undefined };
  expect(
    findings('depends-on-cycle', node('a', ['b'], bare), { fromFile: true, others: [node('b', ['a'], bare)] }),
  ).toHaveLength(1);
  expect(
    findings('depends-on-cycle', node('a', ['b']), {
      fromFile: true,
      others: [node('b', [])],
      apart: [node('b', ['a']), node('a', [])],
    }),
  ).toEqual([]);
});

test('takes a cycle of 20,000', () => {
  const [first, ...others] = Array.from({ length: 20_000 }, (_, n) => node(`n${n}`, [`n${(n + 1) % 20_000}`]));
  expect(findings('depends-on-cycle', first, { others })).toEqual([expect.stringContaining('and 19995 more')]);
});
