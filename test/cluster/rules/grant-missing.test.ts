import { expect, test } from 'vitest';
import { gateway, grant, namespace, route, secret, service } from '../../support/references.js';
import { apps, findingsIn, release, source } from '../../support/small-fleet.js';

const inShop = { namespace: 'shop' };
const crossing = [
  namespace('shop'),
  service('web', {}, inShop),
  route({ rules: [{ backendRefs: [{ name: 'web', port: 80, ...inShop }] }] }),
];

test.each([
  ['no grant', crossing],
  ['a grant from elsewhere', [...crossing, grant({ namespace: 'far' }, {}, inShop)]],
  ['a grant for another name', [...crossing, grant({}, { name: 'other' }, inShop)]],
  ['a grant beside the route', [...crossing, grant()]],
  [
    "a Gateway's certificate",
    [
      namespace('shop'),
      secret('tls', undefined, inShop),
      gateway({ tls: { certificateRefs: [{ name: 'tls', ...inShop }] } }),
    ],
  ],
])('warns of %s', async (_, objects) => {
  expect(await findingsIn(apps(...objects))).toEqual([
    expect.stringMatching(/^warn grant-missing .*in namespace "shop"/),
  ]);
});

test.each([
  ['a grant', [grant({}, {}, inShop)]],
  ['a grant by name', [grant({}, { name: 'web' }, inShop)]],
  [
    'an unrendered chart that is asked for one',
    [source('edge'), release('edge', { values: { referenceGrant: { enabled: true } } })],
  ],
])('passes %s', async (_, objects) => {
  expect(await findingsIn(apps(...crossing, ...objects))).toEqual([]);
});
