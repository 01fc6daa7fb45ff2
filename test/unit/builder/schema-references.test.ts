import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { COPIES, localSchemas } from '../../../src/builder/charts/schema-references.js';
import { FetchFailed } from '../../../src/builder/fetch/failure.js';
import { chartOf } from '../../support/memory-chart.js';

const DRAFT_4 = 'http://json-schema.org/draft-04/schema#';
const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const SITE = 'https://schemas.example.com';
const OTHER = `${SITE}/other.json`;

/** What Helm is given for a schema, where `remote` holds the documents that can be fetched. */
async function given(schema, remote = {}) {
  const fetched = [];
  const schemaAt = (url) => {
    fetched.push(url);
    return url in remote ? Promise.resolve(JSON.stringify(remote[url])) : Promise.reject(new FetchFailed('offline'));
  };
  const chart = chartOf({ 'values.schema.json': schema });
  const { rewritten, copies, unchecked } = await localSchemas(chart, { schemaAt });
  const text = rewritten.get('values.schema.json') ?? chart.textAt('values.schema.json');
  return { text, copies: [...copies.values()], unchecked, fetched };
}

describe('a schema is not given to Helm when it leads to a file', () => {
  const sibling = [{ $ref: 'values.schema.json' }];
  test.each([
    ['$ref', { $ref: 'file:///outside/a.json' }],
    ["draft 4's id", { $schema: DRAFT_4, id: 'file:///outside/a.json', allOf: sibling }],
    ['$id', { $id: 'file:///outside/a.json', allOf: sibling }],
    ['an inner draft', { not: { $schema: DRAFT_4, id: 'file:///outside/a.json', allOf: sibling } }],
    ['$dynamicRef', { $dynamicRef: '/outside/a.json' }],
    ['$recursiveRef', { $recursiveRef: '/outside/a.json' }],
    ['$schema', { $schema: 'file:///outside/a.json' }],
    ['a pointer into an example', { $ref: '#/ex%61mples/0', examples: [{ $ref: '/outside/a.json' }] }],
    ['a pointer into a constant', { $ref: '#/const', const: { $ref: '/outside/a.json' } }],
  ])('by %s', async (_, schema) => {
    expect((await given(schema)).unchecked).toMatch(/file:\/\/\/outside\/.*reads no file outside a chart/);
  });
});

describe('fluxgate fetches what Helm would', () => {
  const allOf = [{ $ref: OTHER }];
  test.each([
    ['an id is in an example', { examples: [{ $id: OTHER }], allOf }, OTHER],
    ['an id is of another draft', { definitions: { a: { id: OTHER } }, allOf }, OTHER],
    ['an id is under a later keyword', { $schema: DRAFT_7, $defs: { a: { $id: OTHER } }, allOf }, OTHER],
    ['an id is beside $ref', { $schema: DRAFT_7, definitions: { a: { $id: OTHER, $ref: '#' } }, allOf }, OTHER],
    ["draft 4's id is the base", { $schema: DRAFT_4, id: `${SITE}/a.json`, not: { $ref: 'other.json' } }, OTHER],
    ['a URL only looks like a draft', { $ref: 'https://json-schema.org/draft/2020-12/x' }, expect.any(String)],
  ])('when %s', async (_, schema, url) => {
    expect(await given(schema)).toMatchObject({ fetched: [url], unchecked: expect.stringContaining('offline') });
  });
});

describe('a schema is still checked, with nothing fetched', () => {
  test.each([
    ['for a reference in a default or an example', { default: { $ref: OTHER }, examples: [{ $ref: '/a.json' }] }],
    ['for properties that are named like keywords', { properties: { $ref: { type: 'string' }, id: {} } }],
    ['for an embedded document', { $id: `${SITE}/a.json`, $ref: 'other.json', $defs: { a: { $id: OTHER } } }],
    ['for a relative id', { $ref: 'part', $defs: { a: { $id: 'part' } } }],
    ['for a keyword that its draft lacks', { $schema: DRAFT_7, $dynamicRef: OTHER }],
  ])('%s', async (_, schema) => {
    const { text, ...rest } = await given(schema);
    expect(rest).toMatchObject({ unchecked: undefined, fetched: [] });
    expect(text).not.toContain(SITE);
  });

  test('and a constant that looks like a reference keeps its value', async () => {
    const schema = { properties: { a: { const: { $ref: OTHER } }, b: { enum: [{ id: 'one' }] } } };
    expect(await given(schema)).toMatchObject({ text: JSON.stringify(schema), unchecked: undefined, fetched: [] });
  });
});

test('a pointer is followed into a fetched document', async () => {
  const remote = {
    [OTHER]: { used: { $ref: 'last.json' }, unused: { $ref: 'never.json' } },
    [`${SITE}/last.json`]: {},
  };
  const { text, copies, fetched } = await given({ $ref: `${OTHER}#/used` }, remote);
  expect(fetched).toEqual(Object.keys(remote));
  expect(JSON.parse(text)).toEqual({ $ref: `${COPIES}/0.json#/used` });
  expect(JSON.parse(copies[0]).used).toEqual({ $ref: `${COPIES}/1.json` });
});

test('a schema that nests too deep is not given to Helm', async () => {
  const { unchecked } = await given(`${'{"not":'.repeat(20_000)}{}${'}'.repeat(20_000)}`);
  expect(unchecked).toContain('nests deeper than 500 levels');
});

test("Helm is given none of the author's addresses, wherever they stand", async () => {
  const address = fc.constantFrom(OTHER, 'file:///outside/a.json', 'outside', '#/x', '#/x/not', 'urn:outside');
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 4 },
      fc.dictionary(fc.constantFrom('$id', 'id', '$ref', '$dynamicRef'), address, { maxKeys: 2 }),
      fc.record({ $schema: fc.constantFrom(DRAFT_4, DRAFT_7), id: address, not: tie('schema') }),
      fc.dictionary(fc.constantFrom('not', 'x', 'properties', '$defs', 'default'), tie('schema'), { maxKeys: 3 }),
    ),
  }));
  const leaksNothing = async (own, remote) => {
    const { text, copies, unchecked } = await given(own, { [OTHER]: remote });
    fc.pre(unchecked === undefined);
    expect([text, ...copies].join()).not.toMatch(/outside|example\.com/);
  };
  await fc.assert(fc.asyncProperty(schema, schema, leaksNothing), { seed: 1, numRuns: 500 });
});
