import { expect, test } from 'vitest';
import { custom, ingress, pod, route, service } from '../../support/references.js';
import { apps, configMap, findingsIn } from '../../support/small-fleet.js';

const ports = [{ name: 'http', containerPort: 8080 }];
const labels = { app: 'web' };
const monitor = (port) =>
  custom('monitoring.coreos.com', 'ServiceMonitor', 'web', {
    selector: { matchLabels: labels },
    endpoints: [{ port }],
  });

test.each([
  ['an Ingress', (name) => [service('web'), ingress({ name: 'web', port: { name } })], 'web', 'http'],
  ['a route', (port) => [service('web'), route({ rules: [{ backendRefs: [{ name: 'web', port }] }] })], 8080, 80],
  [
    'a Service',
    (targetPort) => [pod({}, { ports }), service('web', { selector: labels, ports: [{ port: 80, targetPort }] })],
    'web',
    'http',
  ],
  ['a monitor', (port) => [service('web', {}, { labels }), monitor(port)], 'metrics', 'http'],
  ['a probe', (port) => [pod({}, { ports, readinessProbe: { httpGet: { port } } })], 'web', 'http'],
])('of %s', async (_, objectsFor, wrong, right) => {
  expect(await findingsIn(apps(...objectsFor(wrong)))).toEqual([
    expect.stringMatching(new RegExp(`^warn port-missing .*"${wrong}".*it has ${right}$`)),
  ]);
  expect(await findingsIn(apps(...objectsFor(right)))).toEqual([]);
});

test('passes any port of an external name', async () => {
  const external = service('web', { type: 'ExternalName', externalName: 'example.com' });
  expect(await findingsIn(apps(external, ingress({ name: 'web', port: { number: 443 } })))).toEqual([]);
});

test.each(['web.default.svc.cluster.local', 'web.default', 'web'])(
  'holds the port of the address %s against its Service',
  async (host) => {
    const calling = (port, spec) =>
      findingsIn(apps(service('web', spec), configMap('proxy', { to: `http://${host}:${port}/` })));
    expect(await calling(8080)).toEqual([expect.stringMatching(/^warn port-missing .*no port "8080".*it has 80$/)]);
    expect(await calling(80)).toEqual([]);
    expect(await calling(8080, { clusterIP: 'None' })).toEqual([]);
  },
);
