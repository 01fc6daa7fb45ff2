import { mkdirSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createAuthority, DAY_MS, issueLeaf } from '../../../src/tls/certificates.js';
import { admissionReview, CLI, startFluxgate } from '../../support/fluxgate.js';
import { call } from '../../support/https.js';
import {
  gitRepository,
  helmChart,
  helmRelease,
  including,
  kustomization,
  noteRenderers,
} from '../../support/objects.js';
import { eventually, mustRun, run, scratchDir } from '../../support/processes.js';

const broken = helmRelease('a', 'b', {
  postRenderers: [{ kustomize: { patches: [{ patch: 'a file.yaml' }] } }],
  values: { password: 'hunter2' },
});

function scratch() {
  const { path, remove } = scratchDir();
  onTestFinished(remove);
  return path;
}

async function serve(...args) {
  const server = await startFluxgate(...args);
  onTestFinished(server.stop);
  return server;
}

describe('a running server', () => {
  let server;
  beforeAll(async () => {
    server = await startFluxgate();
  });
  afterAll(() => server?.stop());

  test.each([
    ['text', 'hunter2', 400],
    ['nothing', '', 400],
    ['null', 'null', 400],
    ['another kind', broken, 400],
    ['a review without a request', { ...admissionReview(broken), request: null }, 400],
    ['over 7 MiB', Buffer.alloc(7 * 1024 * 1024 + 1, ' '), 413],
  ])('refuses %s', async (_, body, status) => {
    expect(await server.post('/validate', body)).toMatchObject({
      status,
      json: { error: expect.not.stringContaining('hunter2') },
    });
  });

  test('has two routes and one method', async () => {
    expect((await server.post('/other', {})).status).toBe(404);
    expect((await call(`${server.url}/mutate`, { ca: server.ca() })).status).toBe(405);
    expect((await server.post('/mutate?timeout=5s', admissionReview(broken))).status).toBe(200);
  });

  test.each([
    { kind: { group: 'kustomize.config.k8s.io', kind: 'Kustomization' } },
    { subResource: 'status' },
    { operation: 'DELETE', object: null },
    { object: 'text' },
  ])('admits %j untouched', async (request) => {
    const review = admissionReview(broken, broken, { oldObject: helmRelease('a', 'b'), ...request });
    for (const path of ['/mutate', '/validate'])
      expect((await server.post(path, review)).json.response).toEqual({ uid: review.request.uid, allowed: true });
  });

  test('logs one line a decision, without values, and counts it', async () => {
    const review = admissionReview(broken);
    expect((await server.post('/validate', review)).json.response).toMatchObject({
      allowed: false,
      status: { code: 400 },
    });
    await eventually(() =>
      expect(server.logs().filter(({ uid }) => uid === review.request.uid)).toMatchObject([
        { kind: 'HelmRelease', name: 'b', result: 'denied', user: 'admin' },
      ]),
    );
    expect(server.process.output()).not.toContain('hunter2');
    expect(await server.metric('fluxgate_reviews_total{phase="validate",kind="HelmRelease",result="denied"}')).toBe(1);
  });

  test('says what is off, keeps its key private, and outlasts an idle API server', async () => {
    expect(server.process.output()).toContain('no cluster');
    expect(statSync(join(server.certDir, 'tls.key')).mode & 0o077).toBe(0);
    const { headers } = await call(`https://localhost:${server.port}/`, {
      ca: server.ca(),
      family: 4,
      agent: new Agent({ keepAlive: true }),
    });
    expect(Number(/timeout=(\d+)/.exec(headers['keep-alive'])[1])).toBeGreaterThan(90);
  });

  test('answers whatever types an object holds, with a patch that applies and no rule failing', async () => {
    const annotations = {
      'fluxgate.dev/pin-values': 'true',
      'fluxgate.dev/resolve-markers': 'true',
      'path.fluxgate.dev/a': '$.spec.values.a',
      'policy.fluxgate.dev/a': 'a:b',
    };
    const release = helmRelease(
      'a',
      'b',
      {
        postRenderers: noteRenderers('a'),
        values: { a: 'b' },
        valuesFrom: [{ kind: 'ConfigMap', name: 'a', targetPath: 'a' }],
      },
      annotations,
    );
    const samples = [
      release,
      { ...release, apiVersion: 'helm.fluxcd.io/v1' },
      helmChart('a', 'b'),
      gitRepository('a', 'b', including('c')),
      kustomization('a', 'b', noteRenderers('a')[0].kustomize),
    ];
    const places = (value) =>
      Object.entries(value).flatMap(([key, child]) => [
        [value, key],
        ...(typeof child === 'object' ? places(child) : []),
      ]);
    const damage = (sample, position, value) => {
      const object = structuredClone(sample);
      const choices = places(object).slice(2);
      const [parent, key] = choices[position % choices.length];
      parent[key] = value;
      return object;
    };
    const anyValue = fc.jsonValue({ maxDepth: 2 });
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...samples),
        fc.nat(),
        anyValue,
        fc.nat(),
        anyValue,
        async (sample, at, value, oldAt, oldValue) => {
          expect(await server.admit(damage(sample, at, value), damage(sample, oldAt, oldValue))).toHaveProperty(
            'patch',
          );
        },
      ),
      { seed: 1, numRuns: 400 },
    );
    expect(await server.metric('fluxgate_rule_errors_total')).toBe(0);
  });
});

test('on SIGTERM it turns unready, goes on serving with Connection: close, and exits 0', async () => {
  const server = await serve();
  const exited = server.process.stop('SIGTERM');
  await eventually(async () => expect((await server.health('/readyz')).status).toBe(503));
  expect(await server.post('/validate', admissionReview(broken))).toMatchObject({
    status: 200,
    headers: { connection: 'close' },
  });
  expect(await exited).toBe(0);
});

test('mounted certificates are reloaded, and a wrong pair leaves the last good one', async () => {
  const certDir = scratch();
  const mount = async (name, damage = {}) => {
    const authority = await createAuthority(DAY_MS);
    const { cert, key } = { ...(await issueLeaf(authority, ['127.0.0.1'], DAY_MS)), ...damage };
    mkdirSync(join(certDir, name));
    writeFileSync(join(certDir, name, 'tls.crt'), cert);
    writeFileSync(join(certDir, name, 'tls.key'), key);
    symlinkSync(name, join(certDir, 'next'));
    renameSync(join(certDir, 'next'), join(certDir, 'data'));
    return authority;
  };
  await mount('first');
  for (const file of ['tls.crt', 'tls.key']) symlinkSync(`data/${file}`, join(certDir, file));
  const server = await serve([], { certDir });

  const second = await mount('second');
  const trusts = () => call(server.url, { ca: second.cert, agent: false });
  await eventually(trusts);
  await mount('third', { key: second.key });
  await eventually(() => expect(server.process.output()).toContain('not a certificate and its key'));
  expect((await trusts()).status).toBe(404);
});

test('a changed policy takes effect, and a wrong one does not', async () => {
  const file = join(scratch(), 'policy.yaml');
  writeFileSync(file, '{}');
  const server = await serve(['--policy', file]);
  expect((await server.admit(broken)).denial).toBeDefined();
  writeFileSync(file, 'audit: true');
  await eventually(async () => expect((await server.admit(broken)).denial).toBeUndefined());
  writeFileSync(file, 'audit: perhaps');
  await eventually(async () => expect(await server.metric('fluxgate_policy_reloads_total{result="refused"}')).toBe(1));
  expect((await server.admit(broken)).denial).toBeUndefined();
});

test("it never reads the user's kubeconfig on its own", async () => {
  const HOME = scratch();
  mkdirSync(join(HOME, '.kube'));
  writeFileSync(join(HOME, '.kube/config'), 'not a kubeconfig');
  const server = await serve([], { env: { HOME, KUBECONFIG: join(HOME, '.kube/config') } });
  expect(server.process.output()).toContain('no cluster');
});

test.each([
  [['--port', 'https'], /0 to 65535/],
  [['--resync', '5'], /ms, s, m, h or d/],
  [['--kubeconfig', 'absent'], /cannot read the kubeconfig absent/],
  [['--policy', 'absent'], /absent/],
  [['--ca-secret', 'a'], /needs a cluster/],
  [['--cert-dir', '.'], /holds only tls\.key/],
])('start-up stops on %j', async (args, cause) => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'tls.key'), 'mine');
  expect(await run(process.execPath, [CLI, 'serve', ...args], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(cause),
  });
  expect(readFileSync(join(cwd, 'tls.key'), 'utf8')).toBe('mine');
});

test('the demo shows stamps, refusals and warnings', async () => {
  const output = await mustRun(process.execPath, ['--import', 'tsx', 'examples/demo.ts']);
  expect(output.match(/REFUSED/g)).toHaveLength(2);
  expect(output).toMatch(/update HelmRelease apps\/web: admitted\n(.*\n)*.*forceAt: fluxgate-/);
  expect(output).toContain('warning: spec.patches[0].patch');
});
