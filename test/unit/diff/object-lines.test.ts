import { expect, test } from 'vitest';
import { linesOfObject } from '../../../src/diff/output/object-lines.js';
import { fieldChanges } from '../../../src/syntax/field-changes.js';

const objectOf = (kind, before, after) => ({
  kind,
  fields: fieldChanges(before, after).map(({ name, ...sides }) => ({ ...sides, field: name })),
});

test("a CRD's schema is summed up by what becomes of its fields, whatever their names", () => {
  const definition = (served, properties) => ({
    spec: { versions: [{ name: 'v1', served, schema: { openAPIV3Schema: { properties: { spec: { properties } } } } }] },
  });
  const list = (type) => ({ items: { properties: { items: { type } } } });
  const before = definition(true, { description: {}, size: { description: 'a' }, hosts: list('string') });
  const after = definition(false, { 'a.b': {}, size: { description: 'b' }, hosts: list('integer') });
  const object = objectOf('CustomResourceDefinition', before, after);
  expect(linesOfObject(object, false)).toEqual([
    '  spec.versions[name=v1].schema',
    '-   1 field removed: spec.description',
    '    1 field with other constraints: spec.hosts[].items',
    '+   1 field added: spec["a.b"]',
    '    1 field with another description',
    '  spec.versions[name=v1].served',
    '-   true',
    '+   false',
  ]);
  expect(linesOfObject(object, true)).toContain('+   integer');
});

test('a long line is shown where it differs', () => {
  const data = (word) => ({ data: { dashboard: `${'a'.repeat(5000)}${word}${'b'.repeat(5000)}` } });
  const [, removed, added] = linesOfObject(objectOf('ConfigMap', data('old'), data('new')), false);
  expect([removed, added]).toEqual([expect.stringMatching(/^- +…a+oldb+…$/), expect.stringMatching(/^\+ +…a+newb+…$/)]);
});

test('a long value is cut, unless all is asked for', () => {
  const object = objectOf('ConfigMap', {}, { text: 'line\n'.repeat(500) });
  expect(linesOfObject(object, false).at(-1)).toMatch(/… and 460 more lines .*--verbose/);
  expect(linesOfObject(object, true)).toHaveLength(501);
});
