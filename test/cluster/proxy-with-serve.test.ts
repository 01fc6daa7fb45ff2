import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { annotation, helmRelease, imagePolicy, objectsIn } from '../support/objects.js';
import { run } from '../support/processes.js';
import { program } from '../support/programs.js';
import { startProxy, tenantOf } from '../support/proxy.js';
import { installFluxgate } from '../support/webhooks.js';

const IMAGES = 'fluxgate.dev/images';
const WRITES = [['create'], ['apply'], ['apply', '--server-side']].map((args) => [args.join(' '), args]);

let plane, tenant, proxy, server;
let releases = 0;
beforeAll(async () => {
  plane = await startControlPlane();
  tenant = await tenantOf(plane);
  proxy = await startProxy(['--kubeconfig', tenant.kubeconfig]);
  const objects = objectsIn(plane);
  const policy = await objects.apply(imagePolicy(tenant.namespace, 'app'));
  await objects.setStatus(policy, { latestRef: { name: 'example.com/app', tag: 'live' } });
});
afterAll(async () => {
  await proxy?.stop();
  await server?.stop();
  await plane?.stop();
});

const optIn = () => ({
  'path.fluxgate.dev/a': '$.spec.values.images.tag',
  'policy.fluxgate.dev/a': `${tenant.namespace}:app:tag`,
});
const newRelease = (annotations) =>
  helmRelease(tenant.namespace, `app-${releases++}`, { values: { images: { tag: 'git' } } }, annotations);

async function write(args, release) {
  const options = { env: { ...plane.env, KUBECONFIG: proxy.kubeconfig }, input: JSON.stringify(release) };
  const { status, stdout, stderr } = await run(program('kubectl'), [...args, '-f-', '-ojson'], options);
  expect(status, stderr).toBe(0);
  return { stored: JSON.parse(stdout), stderr };
}

describe('without the webhook', () => {
  test.each(WRITES)('%s warns, also for a manifest that brings a stamp', async (_, args) => {
    const { stderr } = await write(args, newRelease({ ...optIn(), [IMAGES]: '{}' }));
    expect(stderr).toContain('no image policy is followed');
  });
});

describe('with the webhook', () => {
  beforeAll(async () => void (server = await installFluxgate(plane)));

  function expectFollowed({ stored, stderr }) {
    expect(stderr).not.toContain('needs `fluxgate serve`');
    expect(stored.spec.values.images.tag).toBe('live');
    expect(annotation(stored, IMAGES)).toContain('live');
  }

  test.each(WRITES)('%s of a new release with the word "images" gives no warning', async (_, args) => {
    expectFollowed(await write(args, newRelease(optIn())));
  });

  test.each(WRITES)('%s of a new release that brings a stamp gives no warning', async (_, args) => {
    expectFollowed(await write(args, newRelease({ ...optIn(), [IMAGES]: '{}' })));
  });

  test('a release with the word "images" that opts in later gives no warning', async () => {
    const release = newRelease({});
    await write(['apply', '--server-side'], release);
    release.metadata.annotations = optIn();
    expectFollowed(await write(['apply', '--server-side'], release));
  });
});
