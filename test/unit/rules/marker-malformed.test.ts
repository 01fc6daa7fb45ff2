import { expect, test } from 'vitest';
import { findingsOf, releaseText } from '../../support/check.js';

const found = (comment) => findingsOf('marker-malformed', releaseText(`  values:\n    tag: v1 ${comment}\n`));

test.each([
  ["# {'$imagepolicy': 'shop:basket'}", 'write exactly'],
  ['# {"$imagepolicy": "shop:basket"} pinned', 'write exactly'],
  ['# "$imagepolicy": "shop:basket"', 'write exactly'],
  ['# {"$imagepolicy": "shop/basket"}', 'write "shop:basket"'],
  ['# {"$imagepolicy": "basket"}', 'namespace'],
  ['# {"$imagepolicy": "shop:basket:version"}', 'tag, name or digest'],
])('%s', async (comment, advice) => {
  expect(await found(comment)).toEqual([expect.stringMatching(new RegExp(`^9:13 spec.values.tag: .*${advice}`))]);
});

test.each(['#{"$imagepolicy":"shop:basket"}', '## { "$imagepolicy": "shop:basket:tag" } \r', '# no $imagepolicy yet'])(
  '%j is fine',
  async (comment) => {
    expect(await found(comment)).toEqual([]);
  },
);
