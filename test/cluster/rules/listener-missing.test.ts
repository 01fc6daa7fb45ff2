import { expect, test } from 'vitest';
import { gateway, namespace, route } from '../../support/references.js';
import { apps, findingsIn } from '../../support/small-fleet.js';

const OPEN = { hostname: '*.example.com', allowedRoutes: { namespaces: { from: 'All' } } };
const attaching = (parent, host = 'shop.example.com', listener = OPEN) => {
  const spec = { hostnames: [host], parentRefs: [{ name: 'edge', namespace: 'net', ...parent }] };
  return findingsIn(apps(namespace('net'), gateway(listener, { namespace: 'net' }), route(spec)));
};

test.each([
  [[{ sectionName: 'http' }], /has no listener "http".*did you mean "https"/],
  [[{ port: 80 }], /has the port 80.*it has 443/],
  [[{}, 'shop.example.org'], /serves the host "shop.example.org"/],
  [[{}, 'example.com'], /serves the host "example.com"/],
  [[{}, undefined, {}], /admits routes of namespace "default"/],
])('warns on %j', async (given, message) => {
  const findings = await attaching(...given);
  expect(findings).toEqual([expect.stringMatching(/^warn listener-missing/)]);
  expect(findings[0]).toMatch(message);
});

test('passes a route that a listener takes', async () => {
  expect(await attaching({ sectionName: 'https', port: 443 }, 'a.b.example.com')).toEqual([]);
});
