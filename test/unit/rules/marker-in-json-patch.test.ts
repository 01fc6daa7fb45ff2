import { expect, test } from 'vitest';
import { checkTexts } from '../../support/check.js';

const MARKER = '# {"$imagepolicy": "shop:basket:tag"}';

test.each([
  ['tag.yaml', `- op: replace\n  path: /a\n  value: 1.0 ${MARKER}\n`, '[0].value'],
  ['tag.yaml', `- op: add\n  path: /a\n  value: {tag: 1.0} ${MARKER}\n`, '[0].value'],
  ['tag.json', `[{"op": "add",\n  "path": "/a",\n  "value": "1.0" ${MARKER}\n}]`, '[0].value'],
])('%s with %j', async (name, text, field) => {
  const { findings } = await checkTexts({ [name]: text });
  expect(findings).toMatchObject([{ rule: 'marker-in-json-patch', line: 3, field }]);
});

test.each([
  `apiVersion: apps/v1\nkind: Deployment\nspec:\n  image: a:1.0 ${MARKER}\n`,
  `- op: replace\n  path: /a\n  # value: 0.9 ${MARKER}\n  value: 1.0\n`,
])('%j is fine', async (text) => {
  expect((await checkTexts(text)).findings).toEqual([]);
});
