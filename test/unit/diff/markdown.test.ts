import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { formatDiffMarkdown } from '../../../src/diff/output/markdown.js';

const reportWith = (text, count = 1) => {
  const many = (make) => Array.from({ length: count }, (_, index) => make(`${text}${index}`));
  const place = (name) => ({ cluster: 'prod', namespace: 'shop', name });
  return {
    releases: many((name) => ({ ...place(name), action: 'upgrade', reasons: [name] })),
    objects: many((name) => ({
      ...place(name),
      kind: 'ConfigMap',
      change: 'changed',
      fields: [{ field: name, before: 'a', after: `${name}\n${name}` }],
    })),
    images: many((name) => ({ cluster: 'prod', before: 'a', after: name, objects: [name] })),
    unbuilt: many((name) => name),
    folded: 0,
  };
};

function* nodesOf(node) {
  yield node;
  for (const child of node.children ?? []) yield* nodesOf(child);
}

test('the plan comes first, and the objects are folded', () => {
  expect(formatDiffMarkdown(reportWith('basket'), [], 'Checked.')).toMatch(
    /### Plan\n\n- \*\*upgrade\*\* `shop\/basket0`\n.*<details>\n<summary>Objects \(1\).*```diff\n.*<\/details>\n\nChecked.\n$/s,
  );
});

test("users' text stays text", () => {
  const piece = fc.constantFrom(
    ...'` ``` ~~~ * _ # - 1. > | \\ ( ) , a <b> </details> <!-- @team #12 :tada: &lt; [a](b) www.example.com $a$'.split(
      ' ',
    ),
    ' ',
    '\n',
  );
  const shapeOf = (nodes) =>
    nodes.filter(({ type }) => type !== 'text' && type !== 'inlineCode').map(({ type }) => type);
  const nodesFor = (text) => [
    ...nodesOf(fromMarkdown(formatDiffMarkdown(reportWith(text), [{ level: 'warn', text }], text))),
  ];
  const plain = shapeOf(nodesFor('plain'));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const nodes = nodesFor(`${pieces.join('')}x`);
      expect(shapeOf(nodes)).toEqual(plain);
      expect(nodes.filter(({ type, value }) => type === 'text' && /[@#$<*_~|]|:\w|www\./.test(value))).toEqual([]);
    }),
    { numRuns: 500 },
  );
});

test("it stays within GitHub's limit, closes what it opens, and says what is left out", () => {
  const remarks = Array.from({ length: 2000 }, () => ({ level: 'deny', text: 'x'.repeat(5000) }));
  const markdown = formatDiffMarkdown(reportWith('a-long-name-'.repeat(5), 5000), remarks, 'Checked.');
  expect(markdown.length).toBeLessThanOrEqual(65_536);
  expect(markdown).toMatch(
    /\d+ more releases did not fit.*\*\*deny\*\*.*```diff.*\d+ more objects did not fit.*<\/details>\n\nChecked.\n$/s,
  );
});

const textOf = (node) => node.value ?? (node.children ?? []).map(textOf).join('');
const changedObject = (kind, name, fields, more) => ({
  ...{ cluster: 'prod', namespace: 'shop', release: 'shop/basket', change: 'changed' },
  ...{ kind, name, fields, ...more },
});
const withObjects = (...objects) => ({ ...reportWith('basket'), unbuilt: [], images: [], objects });

test('a denial and the data that is deleted stay on the first screen, beside hundreds of upgrades', () => {
  const claim = changedObject('PersistentVolumeClaim', 'data', [], { change: 'removed', loses: 'its volume' });
  const report = { ...withObjects(claim), releases: reportWith('basket', 900).releases };
  const markdown = formatDiffMarkdown(report, [{ level: 'deny', text: 'it fails' }], 'Checked.');
  const unfolded = fromMarkdown(markdown.replace(/<details>.*?<\/details>/gs, '')).children;
  expect(unfolded.map(({ type }) => type)).toEqual('heading paragraph heading list heading list paragraph'.split(' '));
  const [, verdict, , plan, , findings] = unfolded;
  expect(textOf(verdict)).toMatch(/^1 denied. Releases: 900 upgrade/);
  expect(plan.children).toHaveLength(11);
  expect(textOf(plan.children[0])).toMatch(/^delete PersistentVolumeClaim shop\/data .*, and with it its volume$/);
  expect(textOf(findings)).toBe('deny it fails');
});

test("long objects take no other's place, and workloads come before them", () => {
  const fields = Array.from({ length: 200 }, (_, at) => ({ field: `data.a${at}`, before: 'a'.repeat(99), after: 'b' }));
  const maps = Array.from({ length: 60 }, (_, at) => changedObject('ConfigMap', `map-${at}`, fields));
  const workload = changedObject('Deployment', 'basket', [{ field: 'spec.replicas', before: 1, after: 2 }]);
  const markdown = formatDiffMarkdown(withObjects(...maps, workload), [], 'Checked.');
  const blocks = fromMarkdown(markdown).children.filter(({ type }) => type === 'code');
  expect(markdown.length).toBeLessThanOrEqual(65_536);
  expect(blocks).toHaveLength(61);
  expect(blocks[0].value).toMatch(/^~ Deployment.*\n {2}spec.replicas\n- {3}1\n\+ {3}2$/);
});
