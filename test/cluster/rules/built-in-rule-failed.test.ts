import { expect, test } from 'vitest';
import { DEFAULTS, DEPLOYMENT, verdictOn, withRelease } from '../../support/charts.js';
import { container, cronJob, deployment, secret, statefulSet } from '../../support/refusals.js';
import { findingsOf, setting, UNKNOWN_VARIABLES } from '../../support/server-findings.js';

// test/cluster/api-refusals.test.ts holds each check against the API server.
const findings = findingsOf('built-in-rule-failed');

const MOUNT = { volumeMounts: [{ name: 'confg', mountPath: '/etc/app' }] };
const withPod = (object, fields) => {
  Object.assign(object.spec.template.spec, fields);
  return object;
};

test('names the volume that was meant', async () => {
  expect(await findings(withPod(container(MOUNT), { volumes: [{ name: 'config' }] }))).toEqual([
    'deny spec.template.spec.containers[0].volumeMounts[0].name: the pod has no volume of this name; write "config"',
  ]);
});

test('passes a mode that is misplaced, and so is dropped', async () => {
  const projected = { sources: [{ configMap: { name: 'a', defaultMode: 644 } }] };
  expect(await findings(withPod(container({}), { volumes: [{ name: 'a', projected }] }))).toEqual([]);
});

test('says what a misspelt field leads to, which Flux drops without a word', async () => {
  expect(await findings(withPod(container(MOUNT), { volume: [{ name: 'confg' }] }))).toEqual([
    expect.stringMatching(/^deny .*no volume of this name/),
  ]);
});

test('rests no finding on a value that is unknown', async () => {
  const selecting = (template) => deployment({ selector: { matchLabels: { app: 'a' } }, template });
  const { spec } = deployment().spec.template;
  const objects = [
    withPod(container(MOUNT), { volumes: '${VOLUMES}' }),
    withPod(container(MOUNT), { volumes: [{ name: '${VOLUME}' }] }),
    withPod(container(MOUNT), { volumes: ['${VOLUME}'] }),
    container({ name: '${NAME}', ports: [{ name: 'a-${PORT}', containerPort: 80 }], livenessProbe: '${PROBE}' }),
    container({ resources: { requests: { cpu: 2 }, limits: { cpu: '${LIMIT}' } } }),
    selecting({ metadata: { labels: { app: '${APP}' } }, spec }),
    selecting({ metadata: '${METADATA}', spec }),
    selecting('${TEMPLATE}'),
    deployment({ template: { metadata: { labels: { app: 'a' } }, spec: { ...spec, restartPolicy: '${POLICY}' } } }),
    cronJob({ schedule: '${SCHEDULE}' }),
    cronJob({ jobTemplate: '${JOB}' }),
    secret({ type: 'kubernetes.io/tls', stringData: '${DATA}' }),
    { apiVersion: 'v1', kind: 'Service', metadata: { namespace: 'default' }, spec: { ports: '${PORTS}' } },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { namespace: 'default' },
      spec: { type: '${TYPE}', ports: [{ port: 80, nodePort: 30080 }] },
    },
  ];
  expect(await findings(objects, { spec: UNKNOWN_VARIABLES })).toEqual([]);
});

test('passes over an object that does not fit its schema', async () => {
  expect(await findings(container({ ...MOUNT, imagePullPolicy: 'always' }))).toEqual([]);
});

test('only warns about a part of an object', async () => {
  const part = container(MOUNT);
  Object.assign(part.metadata, setting('ssa', 'merge'));
  expect(await findings(part)).toEqual([expect.stringMatching(/^warn .*the cluster may hold the rest/)]);
});

test("before 1.34 it only warns about a StatefulSet's pods, and still denies its selector", async () => {
  const unselected = statefulSet();
  unselected.spec.selector = { matchLabels: { app: 'b' } };
  expect(await findings([statefulSet(MOUNT), unselected], { kubeVersion: '1.33' })).toEqual([
    expect.stringMatching(/^warn .*refuses only its pods/),
    expect.stringMatching(/^deny spec.selector/),
  ]);
});

test("points at the value that Helm has merged with the chart's default", async () => {
  const ofChart = {
    values: { ...DEFAULTS, livenessProbe: { httpGet: { port: 80 } } },
    templates: { 'a.yaml': `${DEPLOYMENT}          livenessProbe: {{ toJson .Values.livenessProbe }}\n` },
  };
  const verdictWith = (livenessProbe) => verdictOn(withRelease({ values: { livenessProbe } }, ofChart));
  expect(await verdictWith({ tcpSocket: { port: 80 } })).toEqual([
    expect.stringMatching(/^deny .*has httpGet and tcpSocket; set the unwanted one to null @ livenessProbe:$/),
  ]);
  expect(await verdictWith({ tcpSocket: { port: 80 }, httpGet: null })).toEqual([]);
});
