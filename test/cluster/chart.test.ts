import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { isValidatedOnly, REVIEWED } from '../../src/flux/kinds.js';
import { startControlPlane } from '../support/control-plane.js';
import { CHART, installChart, NAMESPACE } from '../support/installation.js';
import {
  configMap,
  gitRepository,
  helmRelease,
  imagePolicy,
  kustomization,
  noteRenderers,
  objectsIn,
} from '../support/objects.js';
import { eventually, mustRun, run } from '../support/processes.js';
import { program } from '../support/programs.js';
import { ociRepository } from '../support/rules.js';

const template = (values = {}) =>
  run(program('helm'), ['template', 'fluxgate', CHART, '-f', '-'], { input: JSON.stringify(values) });
async function render(values) {
  const { stdout, stderr } = await template(values);
  expect(stderr).toBe('');
  return parseAllDocuments(stdout).map((document) => document.toJS());
}

describe('rendering', () => {
  test('is reproducible, and holds no certificate or Secret', async () => {
    await mustRun(program('helm'), ['lint', '--strict', CHART]);
    const objects = await render();
    expect(await render()).toEqual(objects);
    expect(objects.map(({ kind }) => kind)).not.toContain('Secret');
    expect(JSON.stringify(objects)).not.toContain('caBundle');
  });

  test.each([
    [{ replicas: 3 }, 'replicas'],
    [{ webhook: { failurePolicy: 'Open' } }, 'failurePolicy'],
    [{ tls: { mode: 'secret' } }, 'tls.secretName'],
    [{ events: null }, "missing property 'events'"],
    [{ prometheusRule: { valuesHeldFor: null } }, "missing property 'valuesHeldFor'"],
  ])('refuses %j', async (values, cause) => {
    expect(await template(values)).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  });

  test('grants only what the enabled features need', async () => {
    const granted = async (values) =>
      (await render(values)).find(({ kind }) => kind === 'ClusterRole').rules.flatMap(({ resources }) => resources);
    expect(await granted()).toContain('configmaps');
    expect(await granted()).not.toContain('secrets');
    expect(await granted({ policy: { pinValues: { secrets: true } } })).toContain('secrets');
    expect(await granted({ policy: { stamps: { pinValues: false } } })).not.toContain('configmaps');
    expect(await granted({ tls: { mode: 'certManager' } })).not.toContain('validatingwebhookconfigurations');
  });

  test('the kinds that are only validated are never mutated, and only read', async () => {
    const objects = await render();
    const named = (kind) => objects.find((object) => object.kind === kind);
    const hooked = (kind) => named(kind).webhooks.flatMap(({ rules }) => rules.flatMap(({ resources }) => resources));
    for (const { kind, plural } of Object.values(REVIEWED)) {
      expect(hooked('ValidatingWebhookConfiguration')).toContain(plural);
      if (!isValidatedOnly(kind)) continue;
      expect(hooked('MutatingWebhookConfiguration')).not.toContain(plural);
      const verbs = named('ClusterRole').rules.flatMap((rule) => (rule.resources.includes(plural) ? rule.verbs : []));
      expect(new Set(verbs.filter((verb) => verb !== 'get'))).toEqual(new Set(['list', 'watch']));
    }
  });

  test("mounts cert-manager's Secret and asks for its CA to be injected", async () => {
    const objects = await render({ tls: { mode: 'certManager' }, serviceMonitor: { enabled: true } });
    const named = (kind) => objects.find((object) => object.kind === kind && object.metadata.name === 'fluxgate');
    expect(named('Deployment').spec.template.spec.volumes[1].secret.secretName).toBe(
      named('Certificate').spec.secretName,
    );
    expect(named('Certificate').spec.issuerRef.name).toBe(named('Issuer').metadata.name);
    expect(named('MutatingWebhookConfiguration').metadata.annotations).toEqual({
      'cert-manager.io/inject-ca-from': 'default/fluxgate',
    });
    expect(named('Service').metadata.labels).toMatchObject(named('ServiceMonitor').spec.selector.matchLabels);
  });
});

describe('installed', () => {
  const PIN = { 'fluxgate.dev/pin-values': 'true' };
  const MARKERS = { 'fluxgate.dev/resolve-markers': 'true' };
  const path = (to) => ({ 'path.fluxgate.dev/a': to, 'policy.fluxgate.dev/a': 'default:app:tag' });
  const marked = noteRenderers('git # {"$imagepolicy": "default:app:tag"}');
  const pinned = (name, spec, namespace = 'default') =>
    helmRelease(namespace, name, { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }], ...spec }, PIN);
  const optedIn = [
    pinned('pinned'),
    helmRelease('default', 'path', { values: { tag: 'git' } }, path('$.spec.values.tag')),
    helmRelease(
      'default',
      'version',
      { chart: { spec: { chart: 'a', version: '0.1.0', sourceRef: { kind: 'HelmRepository', name: 'a' } } } },
      path('$.spec.chart.spec.version'),
    ),
    helmRelease('default', 'marker', { postRenderers: marked }, MARKERS),
    kustomization('default', 'marker', marked[0].kustomize, MARKERS),
  ];
  const OUTAGE = /failed calling webhook/;

  let plane, objects, chart;
  beforeAll(async () => {
    plane = await startControlPlane();
    objects = objectsIn(plane);
    await plane.api('POST', '/api/v1/namespaces', { metadata: { name: 'flux-system' } });
    chart = await installChart(plane);
  });
  afterAll(async () => {
    await chart?.stop();
    await plane?.stop();
  });

  test('its pod meets the restricted Pod Security level', async () => {
    const pod = await chart.pod();
    const create = (body) =>
      plane.api('POST', `/api/v1/namespaces/${NAMESPACE}/pods?dryRun=All`, { ...body, metadata: { name: 'pod' } });
    await create(pod);
    await expect(create({ spec: { ...pod.spec, securityContext: {} } })).rejects.toThrow(/PodSecurity/);
  });

  test("its account cannot read others' Secrets or change others' webhooks", async () => {
    const can = async (...args) =>
      (await plane.tryKubectl(['--kubeconfig', chart.kubeconfig, 'auth', 'can-i', ...args])).stdout.trim();
    expect(await can('get', 'secret/fluxgate-ca')).toBe('yes');
    for (const args of [
      ['get', 'secret/other'],
      ['list', 'secrets'],
      ['patch', 'mutatingwebhookconfigurations/other'],
    ])
      expect(await can(...args)).toBe('no');
  });

  test('its rights are enough for pins and image policies', async () => {
    await chart.startReplica(['--snapshot-grace', '1s']);
    await objects.apply(configMap('default', 'values', { 'values.yaml': 'a: 1' }));
    const policy = await objects.apply(imagePolicy('default', 'app'));
    const publish = (tag) => objects.setStatus(policy, { latestRef: { name: 'app', tag } });
    await publish('1.0.0');
    for (const object of optedIn)
      await eventually(async () => expect((await objects.apply(object)).spec).not.toMatchObject(object.spec));

    await publish('2.0.0');
    for (const object of optedIn.slice(1))
      await eventually(async () => expect(await objects.eventsOf(object, 'ImageUpdated')).toHaveLength(1));
    const { spec } = await objects.apply(pinned('short-lived'));
    await objects.remove(pinned('short-lived'));
    await eventually(() => expect(objects.get(configMap('default', spec.valuesFrom[0].name))).rejects.toThrow(/404/));
    expect(chart.forbidden()).toEqual([]);
  });

  test('caBundle outlasts a helm upgrade, and is repaired when overwritten', async () => {
    const at = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/fluxgate';
    const { webhooks } = await plane.api('GET', at);
    await chart.helm({
      networkPolicy: { enabled: true, metricsFrom: [{ podSelector: {} }] },
      nodeSelector: { pool: 'system' },
    });
    expect((await plane.api('GET', at)).webhooks).toEqual(webhooks);
    await plane.api(
      'PATCH',
      at,
      [{ op: 'remove', path: '/webhooks/1/clientConfig/caBundle' }],
      'application/json-patch+json',
    );
    await eventually(async () => expect((await plane.api('GET', at)).webhooks).toEqual(webhooks));
  });

  describe('in an outage', () => {
    const renamed = (object, name) => ({
      ...object,
      metadata: { ...object.metadata, name: `${object.metadata.name}-${name}` },
    });
    const suspended = (object) => ({ ...object, spec: { ...object.spec, suspend: true } });
    const resume = (object) => objects.patch(object, { spec: { suspend: false } });
    beforeAll(async () => {
      for (const object of optedIn) {
        await objects.apply(renamed(object, 'unseen'));
        await objects.apply(renamed(object, 'seen'));
        await objects.apply(suspended(renamed(object, 'seen')));
      }
      await chart.stopReplicas();
    });
    const source = (namespace = 'default') => ociRepository({}, { namespace });
    const dryApply = (object) => objects.apply(object, '&dryRun=All');

    test.each(optedIn)('$kind $metadata.name cannot be undone or created, but all else passes', async (object) => {
      await expect(dryApply(object)).rejects.toThrow(OUTAGE);
      await expect(dryApply({ ...object, metadata: { ...object.metadata, name: 'new' } })).rejects.toThrow(OUTAGE);

      await dryApply({ ...object, spec: { ...object.spec, suspend: true } });
      await dryApply({ ...object, metadata: { ...object.metadata, annotations: {} } });
      await objects.patch(object, { metadata: { finalizers: ['example.com/hold'] }, spec: { interval: '2h' } });
      await objects.remove(object);
      await objects.apply(object);
      await objects.patch(object, { metadata: { finalizers: null } });
    });

    test.each(optedIn)(
      "$kind $metadata.name resumes, unless its suspension may have stored Git's values",
      async (object) => {
        await resume(renamed(object, 'seen'));
        await objects.apply(suspended(renamed(object, 'unseen')));
        await expect(resume(renamed(object, 'unseen'))).rejects.toThrow(OUTAGE);
      },
    );

    test("plain objects, fluxgate's namespace and Flux's root pass", async () => {
      const passing = [
        source(),
        helmRelease('default', 'plain', { postRenderers: marked }),
        pinned('own', {}, NAMESPACE),
        kustomization('flux-system', 'flux-system', {}, MARKERS),
      ];
      for (const object of passing) expect((await dryApply(object)).metadata.uid).toBeDefined();
    });

    test('with failurePolicy Fail only those last two do', async () => {
      await objects.apply(source());
      await chart.helm({ webhook: { failurePolicy: 'Fail' } });
      await eventually(() => expect(dryApply(gitRepository('flux-system', 'other'))).rejects.toThrow(OUTAGE));
      for (const object of [gitRepository('flux-system', 'flux-system'), helmRelease(NAMESPACE, 'fluxgate')])
        await dryApply(object);
    });

    test('with failurePolicy Fail a source is refused too, with the same exceptions', async () => {
      await eventually(() => expect(dryApply(source())).rejects.toThrow(OUTAGE));
      await dryApply(suspended(source()));
      await dryApply(source(NAMESPACE));
    });

    test('with failurePolicy Fail a write that suspends passes only when it edits nothing else', async () => {
      const edited = pinned('pinned-seen', { valuesFrom: [], postRenderers: marked });
      await expect(dryApply(suspended(edited))).rejects.toThrow(OUTAGE);
      expect((await objects.patch(edited, { spec: { suspend: true } })).spec.suspend).toBe(true);
    });
  });
});
