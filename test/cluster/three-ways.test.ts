import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { kindOf } from '../../src/flux/kinds.js';
import { checkTexts } from '../support/check.js';
import { startControlPlane } from '../support/control-plane.js';
import { annotation, configMap, helmRelease, noteRenderers, objectsIn, pathOf } from '../support/objects.js';
import { startProxy, tenantOf } from '../support/proxy.js';
import { installFluxgate } from '../support/webhooks.js';

const read = (name) => readFileSync(`test/cases/${name}`, 'utf8');
const linesOf = (name) =>
  read(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

// Flux 1's kind is not installed. Rules that need more than the object are not admission's.
const reported = JSON.parse(read('reports/index.json'))
  .filter(({ needs, slug }) => needs === 'object' && !slug.startsWith('v1-'))
  .flatMap(({ slug, kind, expect: severity }) =>
    ['bad', 'good'].map((twin) => ({
      name: `${slug}.${twin}`,
      denied: twin === 'bad' && severity === 'deny',
      object: parseAllDocuments(read(`reports/${slug}.${twin}.yaml`))
        .map((document) => document.toJS())
        .findLast((object) => object.kind === kind),
    })),
  );
const patches = linesOf('patches/cases.jsonl')
  .filter((_, index) => index % 5 === 0)
  .map(({ patch, target }, index) => ({
    name: `patch ${index * 5 + 1}`,
    object: helmRelease('', 'patched', {
      postRenderers: [{ kustomize: { patches: [{ patch, target: target ?? undefined }] } }],
    }),
  }));
const CASES = [...reported, ...patches];

const ADMISSION_ONLY = { ...defaultPolicy, rules: defaultPolicy.rules.filter(({ needs }) => needs === undefined) };
// Only a leader has a use for these, so only the webhook writes them.
const BASELINES = { 'fluxgate.dev/post-renderers-seen': 'none', 'fluxgate.dev/post-render-strategy': 'default' };
const rulesIn = (text = '') => [...text.matchAll(/ \(([a-z0-9-]+)\)(?="|$)/gm)].map(([, rule]) => rule).sort();

let plane, tenant, proxy, objects, server;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  tenant = await tenantOf(plane);
  proxy = await startProxy(['--kubeconfig', tenant.kubeconfig]);
});
afterAll(async () => {
  await proxy?.stop();
  await server?.stop();
  await plane?.stop();
});

const placed = (object) => ({ ...object, metadata: { ...object.metadata, namespace: tenant.namespace } });

async function outcomeThrough(client, object) {
  const { status, json, headers } = await client.request('POST', `${pathOf(object, '')}?dryRun=All`, object);
  expect([201, 400], json.message).toContain(status);
  const stamps = Object.entries(json.metadata.annotations ?? {}).filter(([key]) => !object.metadata.annotations?.[key]);
  return {
    denials: rulesIn(json.message),
    warnings: rulesIn(headers.warning),
    stamps: stamps.filter(([key, value]) => BASELINES[key] !== value).map(([, value]) => value),
  };
}

async function outcomeOfCheck(object) {
  const { findings, stamps } = await checkTexts(JSON.stringify(object), ADMISSION_ONLY, { showStamps: true });
  const rules = (severity) =>
    findings
      .filter((finding) => finding.severity === severity)
      .map(({ rule }) => rule)
      .sort();
  const denials = rules('deny');
  return { denials, warnings: rules('warn'), stamps: denials.length > 0 ? [] : stamps.map(({ value }) => value) };
}

function agreesWithCheck(client) {
  test.each(CASES)('$name', async ({ object, denied }) => {
    const outcome = await outcomeThrough(client(), placed(object));
    expect(outcome).toEqual(await outcomeOfCheck(placed(object)));
    if (denied !== undefined) expect(outcome.denials.length > 0).toBe(denied);
  });
}

test('the table has denials, warnings and stamps, for each kind that has rules of its own', async () => {
  const outcomes = await Promise.all(CASES.map(({ object }) => outcomeOfCheck(placed(object))));
  for (const part of ['denials', 'warnings', 'stamps']) {
    expect(outcomes.filter((outcome) => outcome[part].length > 0).length, part).toBeGreaterThan(5);
  }
  expect(new Set(CASES.map(({ object }) => kindOf(object)))).toEqual(
    new Set(['HelmRelease', 'Kustomization', 'GitRepository']),
  );
});

const PIN = { 'fluxgate.dev/pin-values': 'true' };
const pinned = (name, spec = {}) =>
  helmRelease(tenant.namespace, name, { valuesFrom: [{ kind: 'ConfigMap', name: 'settings' }], ...spec }, PIN);
const apply = (object) =>
  proxy.request('PATCH', `${pathOf(object)}?fieldManager=user`, object, 'application/apply-patch+yaml');

describe('the proxy alone', () => {
  agreesWithCheck(() => proxy);

  test('an opt-in that needs the reconciler is a warning, and nothing of it is done', async () => {
    const annotations = {
      'path.fluxgate.dev/app': '$.spec.values.tag',
      'policy.fluxgate.dev/app': `${tenant.namespace}:app:tag`,
    };
    for (const object of [
      pinned('unpinned'),
      helmRelease(tenant.namespace, 'unfollowed', { values: { tag: 'git' } }, annotations),
    ]) {
      const { json, headers } = await apply(object);
      expect(headers.warning).toContain('needs `fluxgate serve`');
      expect(json.spec).toMatchObject(object.spec);
      expect(json.metadata.annotations).toEqual(object.metadata.annotations);
    }
  });
});

describe('with the webhook', () => {
  beforeAll(async () => {
    server = await installFluxgate(plane);
  });

  describe('alone', () => agreesWithCheck(() => plane));
  describe('behind the proxy', () => agreesWithCheck(() => proxy));

  test.each([
    ['apply', apply],
    ['merge', (object) => proxy.request('PATCH', pathOf(object), object, 'application/merge-patch+json')],
  ])('%s: an edit is one write with the request that the webhook alone would make', async (name, write) => {
    const release = (note) => helmRelease(tenant.namespace, name, { postRenderers: noteRenderers(note) });
    await apply(release('one'));
    const alone = await objects.apply(release('two'), '&dryRun=All');
    const { json } = await write(release('two'));
    expect(annotation(json, 'reconcile.fluxcd.io/forceAt')).toMatch(/^fluxgate-/);
    expect(json.metadata.annotations).toEqual(alone.metadata.annotations);
    expect(json.metadata.managedFields.map(({ manager }) => manager)).not.toContain('fluxgate');
    expect((await write(release('two'))).json.metadata.annotations).toEqual(alone.metadata.annotations);
  });

  test('the proxy leaves pinned values to it, without a warning', async () => {
    const snapshots = [];
    for (const [replicas, spec] of [
      [1, {}],
      [2, {}],
      [3, { timeout: '1m' }],
    ]) {
      await objects.apply(configMap(tenant.namespace, 'settings', { 'values.yaml': `replicas: ${replicas}` }));
      const { json, headers } = await apply(pinned('pinned', spec));
      expect(headers.warning).toBeUndefined();
      snapshots.push(
        (await objects.get(configMap(tenant.namespace, json.spec.valuesFrom[0].name))).data['values.yaml'],
      );
    }
    expect(snapshots).toEqual(['replicas: 1', 'replicas: 1', 'replicas: 3']);
  });
});
