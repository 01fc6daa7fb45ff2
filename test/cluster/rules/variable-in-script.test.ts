import { expect, test } from 'vitest';
import { configMap, deployment, findingsIn, withVariables } from '../../support/small-fleet.js';

const check = (one) => findingsIn(withVariables({ REGION: 'north' }, one), { fluxVersion: '2.9' });
const file = (text) => configMap('basket', { file: text });

test.each([
  [
    'an assigned variable',
    file('DIR=/data\nmkdir ${DIR} ${DIR}/a\n'),
    /^deny variable-in-script .*write "\$\$\{DIR\}"/,
  ],
  ['a loop', file('#!/bin/sh\nfor F in *; do rm ${F}; done\n'), /^deny variable-in-script/],
  ['a default', file('#!/bin/sh\necho ${1:-none}\n'), /^warn variable-in-script .*gone before/],
  ['a dashboard', file('{"panels": [{"datasource": "${DS_MAIN}"}]}'), /^deny variable-in-script .*a dashboard/],
  [
    "a container's variable",
    deployment('basket', { args: ['run ${POD}'], env: [{ name: 'POD', value: 'a' }] }),
    /^deny variable-in-script/,
  ],
  ["a slip in one of Flux's", file('#!/bin/sh\necho ${REGOIN}\n'), /^deny variable-undefined .*did you mean/],
])('%s', async (_, one, finding) => {
  expect(await check(one)).toEqual([expect.stringMatching(finding)]);
});

test('passes an escape, a bare name, and a default that Flux is to fill', async () => {
  expect(await check(file('#!/bin/sh\nd=${REGION}\nSIZE=${SIZE:=1}\necho $${d} $d\n'))).toEqual([]);
});
