import { expect, test } from 'vitest';
import { findingsOf, releaseText } from '../../support/check.js';

const MARKER = '# {"$imagepolicy": "shop:basket"}';
const found = (values) => findingsOf('marker-misplaced', releaseText(`  values:\n${values}\n`));

test.each([
  [`    ${MARKER}\n    image: a:1`, '9:5 spec.values.image: a marker on a line of its own'],
  [`    image: ${MARKER}\n      tag: v1`, '9:12 spec.values.image: a marker on a mapping'],
  [`    image: {tag: v1} ${MARKER}`, '9:22 spec.values.image: a marker on a mapping'],
  [`    a: &a a:1\n    b: *a ${MARKER}`, '10:11 spec.values.b: a marker on an alias'],
])('%j', async (values, expected) => {
  expect(await found(values)).toEqual([expect.stringContaining(expected)]);
});

test.each([
  `    image: &a "a:1" ${MARKER}\n    next: 1`,
  `    images:\n      - a:1 ${MARKER}`,
  `    images:\n      ${MARKER}\n      - a:1`,
  `    image: {\n      tag: v1, ${MARKER}\n    }`,
  `    # image: a:0 ${MARKER}\n    image: a:1`,
  `    text: |\n      ${MARKER}\n    image: a:1`,
])('%j is fine', async (values) => {
  expect(await found(values)).toEqual([]);
});
