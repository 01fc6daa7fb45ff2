import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { postRenderersDigest } from '../../src/flux/post-renderers.js';
import { folderWith } from '../support/check.js';
import { startControlPlane } from '../support/control-plane.js';
import { CLI } from '../support/fluxgate.js';
import {
  annotation,
  gitRepository,
  helmRelease,
  including,
  noteRenderers,
  objectsIn,
  pathOf,
} from '../support/objects.js';
import { mustRun, run } from '../support/processes.js';
import { program } from '../support/programs.js';
import { installedSnapshot, startProxy, tenantOf } from '../support/proxy.js';

const DIGEST = 'fluxgate.dev/post-renderers-digest';
const FORCE = 'reconcile.fluxcd.io/forceAt';
const REQUESTED = 'reconcile.fluxcd.io/requestedAt';
const [APPLY, MERGE, JSON_PATCH] = ['apply-patch+yaml', 'merge-patch+json', 'json-patch+json'].map(
  (type) => `application/${type}`,
);

const POLICY = `customRules:
  - { id: no-history, kinds: [HelmRelease], path: $.spec.maxHistory, forbidden: true, message: leave it out }
  - { id: no-timeout, kinds: [HelmRelease], path: $.spec.timeout, forbidden: true, message: 'a "long" wait…', severity: warn }
  - { id: no-account, kinds: [HelmRelease], path: $.spec.serviceAccountName, forbidden: true, message: not yours }
  - { id: no-example, kinds: [GitRepository], path: $.spec.url, notPattern: /a$, message: not that one }
exemptions:
  - { groups: ['system:serviceaccounts:tenant-*'], rules: [no-account] }
`;

let plane, tenant, proxy, objects, policy;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  tenant = await tenantOf(plane);
  policy = `${plane.dir}/policy.yaml`;
  writeFileSync(policy, POLICY);
  proxy = await startProxy(['--kubeconfig', tenant.kubeconfig, '--policy', policy]);
});
afterAll(async () => {
  await proxy?.stop();
  await plane?.stop();
});

const release = (name, note, spec = {}) =>
  helmRelease(tenant.namespace, name, { postRenderers: note && noteRenderers(note), ...spec });
const optionsWith = (object) => ({
  env: { ...plane.env, KUBECONFIG: proxy.kubeconfig },
  input: JSON.stringify(object),
});
const tryKubectl = (args, object?) => run(program('kubectl'), args, optionsWith(object));
const kubectl = async (args, object?) =>
  JSON.parse(await mustRun(program('kubectl'), [...args, '-ojson'], optionsWith(object)));
const through = (name, ...args) =>
  run(process.execPath, [CLI, 'proxy', '--policy', policy, '--', program(name), ...args], {
    env: { ...plane.env, KUBECONFIG: tenant.kubeconfig },
  });
const ownersOf = (object, key) =>
  object.metadata.managedFields
    .filter(({ fieldsV1 }) => JSON.stringify(fieldsV1).includes(key))
    .map(({ manager }) => manager);

/** Every stored state of an object since the given one. */
async function statesSince(object) {
  const query = `watch=1&timeoutSeconds=1&fieldSelector=metadata.name=${object.metadata.name}&resourceVersion=${object.metadata.resourceVersion}`;
  const lines = await plane.kubectl(['get', '--raw', `${pathOf(object, '')}?${query}`]);
  return lines
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line).object);
}

const patchOf = ({ spec }) => ({ spec: { maxHistory: spec.maxHistory, postRenderers: spec.postRenderers ?? null } });
const operationsOf = (object) =>
  Object.entries(patchOf(object).spec).flatMap(([key, value]) =>
    value === undefined ? [] : { op: 'add', path: `/spec/${key}`, value },
  );
const patching = (type, bodyOf) => (object) => ['patch', '-f-', `--type=${type}`, '-p', JSON.stringify(bodyOf(object))];

describe.each([
  ['client-side', () => ['apply', '-f-']],
  ['server-side', () => ['apply', '--server-side', '-f-']],
  ['replace', () => ['replace', '-f-']],
  ['merge-patch', patching('merge', patchOf)],
  ['json-patch', patching('json', operationsOf)],
])('kubectl, %s', (name, argsFor) => {
  const write = (object, ...flags) => kubectl([...argsFor(object), ...flags], object);
  const create = (object) => (name.endsWith('-side') ? write(object) : kubectl(['create', '-f-'], object));

  test('stamps in the same write, forces once for each edit, and leaves a second write without effect', async () => {
    const created = await create(release(name, 'one'));
    expect(annotation(created, DIGEST)).toBe(postRenderersDigest(created));
    expect(annotation(created, FORCE)).toBeUndefined();

    const tokens = new Set();
    for (const note of ['two', 'one', undefined]) {
      const before = await objects.get(created);
      const dryRun = await write(release(name, note), '--dry-run=server');
      expect(await objects.get(created)).toEqual(before);

      const edited = await write(release(name, note));
      expect(annotation(edited, DIGEST)).toBe(postRenderersDigest(release(name, note)));
      expect(annotation(edited, FORCE)).toBe(annotation(edited, REQUESTED));
      expect(dryRun.metadata.annotations).toEqual(edited.metadata.annotations);
      expect(edited.metadata.generation).toBe(before.metadata.generation + 1);
      tokens.add(annotation(edited, FORCE));
      expect((await write(release(name, note))).metadata.resourceVersion).toBe(edited.metadata.resourceVersion);
    }
    expect(tokens.size).toBe(3);

    const states = await statesSince(created);
    expect(states).toHaveLength(name === 'server-side' ? 6 : 3);
    for (const state of states) expect(annotation(state, DIGEST)).toBe(postRenderersDigest(state));
  });

  test('a denial is printed and stores nothing', async () => {
    const created = await create(release(`${name}-denied`, 'one'));
    const wrong = release(`${name}-denied`, 'two', { maxHistory: 1 });
    const { status, stderr } = await tryKubectl(argsFor(wrong), wrong);
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining('fluxgate denied the request: spec.maxHistory: leave it out (no-history)'),
    ]);
    expect((await objects.get(created)).metadata.resourceVersion).toBe(created.metadata.resourceVersion);
  });
});

test('kubectl prints warnings, and an old fault is one', async () => {
  await objects.apply(release('warned', 'one', { maxHistory: 1 }));
  const { status, stderr } = await tryKubectl([
    'patch',
    'hr',
    'warned',
    '--type=merge',
    '-p',
    '{"spec":{"timeout":"1h"}}',
  ]);
  expect([status, stderr]).toEqual([
    0,
    'Warning: spec.maxHistory: leave it out (no-history)\nWarning: spec.timeout: a "long" wait… (no-timeout)\n',
  ]);
});

test('what needs the reconciler says so', async () => {
  const { status, stderr } = await tryKubectl(
    ['create', '-f-'],
    gitRepository(tenant.namespace, 'parent', including('child')),
  );
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^Warning: spec.include: .*needs `fluxgate serve`/)]);
});

test("exemptions go by the cluster's idea of the user, impersonated ones too", async () => {
  const object = release('exempt', undefined, { serviceAccountName: 'admin' });
  const admin = await startProxy(['--kubeconfig', plane.kubeconfig, '--policy', policy]);
  onTestFinished(() => admin.stop());
  const create = (...flags) => tryKubectl(['create', '-f-', '--dry-run=server', ...flags], object);
  expect((await create()).status).toBe(0);
  expect((await create('--kubeconfig', admin.kubeconfig)).stderr).toContain('not yours');
  const groups = ['--as-group=system:masters', '--as-group=system:serviceaccounts:tenant-x'];
  expect((await create('--kubeconfig', admin.kubeconfig, '--as=kim', ...groups)).status).toBe(0);
});

test("the cluster's own refusals come through, and the user gains no rights", async () => {
  expect((await tryKubectl(['create', '-f-'], helmRelease('default', 'foreign'))).stderr).toContain('Forbidden');
  expect((await tryKubectl(['create', '-f-'], release('bad', undefined, { interval: 'soon' }))).stderr).toContain(
    'is invalid',
  );
  const created = await kubectl(['create', '-f-'], release('stale', 'one'));
  await objects.patch(created, { spec: { suspend: true } });
  expect((await tryKubectl(['replace', '-f-'], created)).stderr).toContain('the object has been modified');
  expect((await tryKubectl(['apply', '--server-side', '-f-'], release('stale', 'two'))).stderr).toContain('conflict');
});

test('kubectl diff shows the stamps and writes nothing', async () => {
  const created = await kubectl(['apply', '--server-side', '-f-'], release('diffed', 'one'));
  expect((await tryKubectl(['diff', '--server-side', '-f-'], release('diffed', 'one'))).status).toBe(0);
  for (const flags of [[], ['--server-side']]) {
    const { stdout } = await tryKubectl(['diff', '-f-', ...flags], release('diffed', 'two'));
    expect(stdout).toContain(`+    ${DIGEST}: ${postRenderersDigest(release('diffed', 'two'))}`);
    expect(stdout).toContain(`+    ${FORCE}: `);
  }
  expect(await statesSince(created)).toEqual([]);
});

describe('server-side apply', () => {
  const apply = (object, ...flags) =>
    kubectl(['apply', '--server-side', '--show-managed-fields', '-f-', ...flags], object);

  test("leaves Flux's request annotations to fluxgate, so `flux reconcile` causes no conflict", async () => {
    await apply(release('owners', 'one'));
    const edited = await apply(release('owners', 'two'));
    expect([ownersOf(edited, FORCE), ownersOf(edited, REQUESTED)]).toEqual([['fluxgate'], ['fluxgate']]);
    const reconciled = await objects.patch(edited, { metadata: { annotations: { [REQUESTED]: 'by hand' } } });
    expect((await apply(release('owners', 'two'))).metadata.resourceVersion).toBe(reconciled.metadata.resourceVersion);
  });

  test('is one write for a Flux that upgrades unaided', async () => {
    const created = await apply(release('unaided', 'one'));
    const installed = await objects.setStatus(created, { history: [installedSnapshot('unaided')] });
    expect(annotation(await apply(release('unaided', 'two')), FORCE)).toBeUndefined();
    expect(await statesSince(installed)).toHaveLength(1);
  });

  test('changes and removes a stamp that another manager wrote, without a conflict', async () => {
    await objects.apply(release('shared', undefined));
    const withManager = ['--field-manager=test-applier'];
    for (const note of ['one', undefined]) {
      const stale = { metadata: { annotations: { [DIGEST]: 'of another manager' } } };
      await objects.patch(release('shared'), stale);
      expect(annotation(await apply(release('shared', note), ...withManager), DIGEST)).toBe(
        postRenderersDigest(release('shared', note)),
      );
    }
  });
});

describe('bodies', () => {
  const VALUES =
    'id: 9007199254740993\n    mode: 0755\n    on: yes\n    quoted: "yes"\n    a: &a {b: 1_000}\n    c: {<<: *a, d: 1.5, e: "\\u2028\\x7f", f: 2020-01-01}';
  const yamlOf = (name, note) => `${stringify(release(name, note))}  values:\n    ${VALUES}\n`;
  const valuesOf = async (name) =>
    /"values":.*?"quoted":"yes".*?}/.exec((await plane.request('GET', pathOf(release(name)))).text)[0];

  test('YAML is stored as the API server would read it', async () => {
    await plane.api('POST', pathOf(release('direct'), ''), yamlOf('direct', 'one'), 'application/yaml');
    const created = await proxy.request('POST', pathOf(release('yaml'), ''), yamlOf('yaml', 'one'), 'application/yaml');
    const applied = await proxy.request(
      'PATCH',
      `${pathOf(release('applied'))}?fieldManager=t`,
      yamlOf('applied', 'one'),
      APPLY,
    );
    for (const { status, json } of [created, applied]) {
      expect([status, annotation(json, DIGEST)]).toEqual([201, postRenderersDigest(json)]);
      expect(await valuesOf(json.metadata.name)).toBe(await valuesOf('direct'));
    }
    expect(await valuesOf('direct')).toContain('9007199254740993');
  });

  test('YAML that would change its meaning is refused', async () => {
    const text = `${stringify(release('binary', 'one'))}  values: {a: !!binary aGk=}\n`;
    const { json } = await proxy.request('POST', pathOf(release('binary'), ''), text, 'application/yaml');
    expect(json).toMatchObject({ code: 400, message: expect.stringContaining('send it as JSON') });
  });

  test('a large integer passes every form of write', async () => {
    const large = (body, digit) => JSON.stringify(body).replace('"LARGE"', `900719925474099${digit}`);
    const object = (note) => release('large', note, { values: { id: 'LARGE' } });
    const path = pathOf(object());
    for (const [digit, send] of [
      [3, () => ['POST', pathOf(object(), ''), object('a')]],
      [5, async () => ['PUT', path, { ...object('b'), metadata: (await objects.get(object())).metadata }]],
      [7, () => ['PATCH', path, object('c'), MERGE]],
      [9, () => ['PATCH', path, [{ op: 'add', path: '/spec', value: object('d').spec }], JSON_PATCH]],
      [3, () => ['PATCH', `${path}?fieldManager=t&force=true`, object('e'), APPLY]],
    ]) {
      const [method, target, body, type] = await send();
      const { text, json } = await proxy.request(method, target, large(body, digit), type);
      expect(text).toContain(`"id":900719925474099${digit}`);
      expect(annotation(json, DIGEST)).toBe(postRenderersDigest(json));
    }
  });

  test('a patch that deletes all annotations keeps only the stamps', async () => {
    for (const [type, patch] of [
      [MERGE, { metadata: { annotations: null } }],
      [JSON_PATCH, [{ op: 'remove', path: '/metadata/annotations' }]],
    ]) {
      const object = await objects.apply({
        ...release('bare', 'one'),
        metadata: { ...release('bare').metadata, annotations: { note: 'x' } },
      });
      const { json } = await proxy.request('PATCH', pathOf(object), patch, type);
      expect(json.metadata.annotations).toEqual({ [DIGEST]: postRenderersDigest(object) });
    }
  });
});

test('no spelling of the path gets round the review', async () => {
  const object = await objects.apply(release('spelled', 'one'));
  const path = pathOf(object);
  const spellings = [
    `${path}/`,
    `/${path}`,
    `${path}//status`,
    path.replace('helmr', '%68elmr'),
    path.replace('/spelled', '%2Fspelled'),
    `${path}?dryRun=All;`,
  ];
  for (const spelling of spellings) {
    expect(
      (await proxy.request('PATCH', spelling, { spec: { maxHistory: 1 } }, MERGE)).status,
      spelling,
    ).toBeGreaterThanOrEqual(400);
  }
  expect(await statesSince(object)).toEqual([]);
});

test('concurrent writers, direct and through the proxy, lose no update, and each state has its own stamp', async () => {
  const created = await kubectl(['create', '-f-'], release('busy', 'start'));
  const edits = Array.from({ length: 15 }, async (_, n) => {
    const patch = { metadata: { labels: { [`proxied-${n}`]: 'x' } }, spec: { postRenderers: noteRenderers(`n${n}`) } };
    expect((await proxy.request('PATCH', pathOf(created), patch, MERGE)).status).toBe(200);
  });
  for (let n = 0; n < 30; n++) await objects.patch(created, { metadata: { labels: { [`direct-${n}`]: 'x' } } });
  await Promise.all(edits);

  const states = await statesSince(created);
  expect(Object.keys(states.at(-1).metadata.labels)).toHaveLength(45);
  for (const state of states) expect(annotation(state, DIGEST)).toBe(postRenderersDigest(state));
});

test('reads pass through: pages, protobuf and a watch', async () => {
  for (const name of ['a', 'b', 'c']) await kubectl(['create', 'configmap', name]);
  expect((await kubectl(['get', 'configmaps', '--chunk-size=1'])).items).toHaveLength(3);
  const path = `/api/v1/namespaces/${tenant.namespace}/configmaps`;
  const { text } = await proxy.request('GET', path, undefined, '', { accept: 'application/vnd.kubernetes.protobuf' });
  expect(text).toMatch(/^k8s\0/);
  const waiting = tryKubectl(['wait', '--for=jsonpath={.data.done}=yes', 'configmap/a', '--timeout=60s']);
  await plane.api('PATCH', `${path}/a`, { data: { done: 'yes' } });
  expect((await waiting).status).toBe(0);
});

test('an upgraded connection passes through: a watch over a WebSocket', async () => {
  await kubectl(['create', 'configmap', 'over-websocket']);
  const path = `/api/v1/namespaces/${tenant.namespace}/configmaps?watch=1&fieldSelector=metadata.name=over-websocket`;
  const headers = proxy.authorized({
    connection: 'Upgrade',
    upgrade: 'websocket',
    origin: proxy.url,
    'sec-websocket-version': '13',
    'sec-websocket-key': randomBytes(16).toString('base64'),
  });
  const [, socket, head] = await once(request(proxy.url + path, { ca: proxy.ca, headers }).end(), 'upgrade');
  onTestFinished(() => void socket.destroy());
  let frames = String(head);
  socket.on('data', (chunk) => (frames += chunk));
  await expect.poll(() => frames).toMatch(/"ADDED".*"over-websocket"/);
});

test('flux create and flux suspend', async () => {
  const namespace = `--namespace=${tenant.namespace}`;
  // No controller runs, so `flux create` stores the object and then waits in vain.
  const create = (name, ...flags) =>
    through(
      'flux',
      'create',
      'helmrelease',
      name,
      namespace,
      '--source=HelmRepository/charts',
      '--chart=app',
      '--timeout=3s',
      ...flags,
    );
  await create('by-flux');
  await objects.patch(release('by-flux'), { spec: { postRenderers: noteRenderers('one') } });

  expect((await through('flux', 'suspend', 'helmrelease', 'by-flux', namespace)).status).toBe(0);
  const suspended = await objects.get(release('by-flux'));
  expect([suspended.spec.suspend, annotation(suspended, DIGEST)]).toEqual([true, postRenderersDigest(suspended)]);

  const denied = await through(
    'flux',
    'create',
    'source',
    'git',
    'denied',
    namespace,
    '--url=https://example.com/a',
    '--branch=main',
    '--timeout=3s',
  );
  expect(denied).toMatchObject({ status: 1, stderr: expect.stringContaining('fluxgate denied the request') });
  expect((await plane.request('GET', pathOf(gitRepository(tenant.namespace, 'denied')))).status).toBe(404);
});

test.each(['true', 'false'])(
  'helm install, upgrade and rollback of a chart that holds a HelmRelease, server-side %s',
  async (serverSide) => {
    const name = `by-helm-${serverSide}`;
    const template = `${stringify(release(name, '{{ .Values.note }}'))}  {{ with .Values.history }}maxHistory: {{ . }}{{ end }}\n`;
    const chart = folderWith({
      'Chart.yaml': 'apiVersion: v2\nname: outer\nversion: 1.0.0',
      'templates/release.yaml': template,
    });
    const helm = (...args) => through('helm', ...args, `--server-side=${serverSide}`);

    for (const [note, ...args] of [
      ['one', 'install', name, chart, '--set=note=one'],
      ['two', 'upgrade', name, chart, '--set=note=two'],
      ['one', 'rollback', name, '1'],
    ]) {
      expect(await helm(...args)).toMatchObject({ status: 0 });
      expect(await objects.annotationOf(release(name), DIGEST)).toBe(postRenderersDigest(release(name, note)));
    }
    const denied = await helm('upgrade', name, chart, '--set=note=three,history=1');
    expect(denied).toMatchObject({ status: 1, stderr: expect.stringContaining('leave it out (no-history)') });
  },
);
