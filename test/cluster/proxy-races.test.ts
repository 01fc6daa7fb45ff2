import { afterAll, beforeAll, expect, test } from 'vitest';
import { postRenderersDigest } from '../../src/flux/post-renderers.js';
import { startControlPlane } from '../support/control-plane.js';
import { annotation, helmRelease, noteRenderers, objectsIn, pathOf } from '../support/objects.js';
import { startProxy } from '../support/proxy.js';
import { startStubCluster } from '../support/stub-cluster.js';

// A relay before the real API server lets another writer in exactly between the proxy's review and its write.

const DIGEST = 'fluxgate.dev/post-renderers-digest';
const APPLY = 'application/apply-patch+yaml';
const POLICY = `customRules:
  - { id: second, kinds: [HelmRelease], path: '$.spec.dependsOn[1]', forbidden: true, message: one is enough }`;

let plane, relay, proxy, objects, beforeWrite;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  relay = await startStubCluster();
  relay.handle = async (request, response) => {
    const { method, url, headers } = request;
    const body = Buffer.concat(await request.toArray());
    const isWrite = method !== 'GET' && url.includes('helmreleases') && !url.includes('dryRun');
    if (isWrite && (await beforeWrite(url)) === 'fail') return response.writeHead(500).end();
    const answer = await plane.request(method, url, body, headers['content-type']);
    response.writeHead(answer.status, { 'content-type': 'application/json' }).end(answer.text);
  };
  proxy = await startProxy(['--kubeconfig', relay.kubeconfig(), '--policy', relay.write('policy.yaml', POLICY)]);
});
afterAll(async () => {
  await proxy?.stop();
  relay?.stop();
  await plane?.stop();
});

const release = (name, spec = {}) => helmRelease('default', name, spec);
const apply = (object) => proxy.request('PATCH', `${pathOf(object)}?fieldManager=user`, object, APPLY);

function interfereOnce(act) {
  beforeWrite = () => {
    beforeWrite = () => undefined;
    return act();
  };
}

test.each([
  [
    'merge',
    (object) => proxy.request('PATCH', pathOf(object), { spec: { suspend: true } }, 'application/merge-patch+json'),
  ],
  [
    'json',
    (object) =>
      proxy.request(
        'PATCH',
        pathOf(object),
        [{ op: 'add', path: '/spec/suspend', value: true }],
        'application/json-patch+json',
      ),
  ],
  ['apply', (object) => apply(release(object.metadata.name, { suspend: true }))],
])("%s: the other writer's update is kept, and the stamp is of both", async (name, write) => {
  const object = await objects.apply(release(name));
  const postRenderers = noteRenderers('theirs');
  interfereOnce(() => objects.patch(object, { spec: { postRenderers } }));
  const { json } = await write(object);
  expect(json.spec).toMatchObject({ suspend: true, postRenderers });
  expect(annotation(json, DIGEST)).toBe(postRenderersDigest(json));
});

test('a patch that has become wrong is denied', async () => {
  const object = await objects.apply(release('appended', { dependsOn: [] }));
  interfereOnce(() => objects.patch(object, { spec: { dependsOn: [{ name: 'theirs' }] } }));
  const patch = [{ op: 'add', path: '/spec/dependsOn/-', value: { name: 'ours' } }];
  expect((await proxy.request('PATCH', pathOf(object), patch, 'application/json-patch+json')).status).toBe(400);
  expect((await objects.get(object)).spec.dependsOn).toEqual([{ name: 'theirs' }]);
});

test('a replace that was overtaken is a conflict', async () => {
  const object = await objects.apply(release('replaced'));
  interfereOnce(() => objects.patch(object, { spec: { suspend: true } }));
  expect((await proxy.request('PUT', pathOf(object), object)).status).toBe(409);
});

test('an apply that was reviewed as a creation does not update', async () => {
  interfereOnce(() => objects.apply(release('created', { postRenderers: noteRenderers('theirs') })));
  const { status, json } = await apply(release('created', { suspend: true }));
  expect([status, annotation(json, DIGEST)]).toEqual([200, postRenderersDigest(json)]);
  expect(json.spec.postRenderers).toEqual(noteRenderers('theirs'));
});

test('an apply that was reviewed as an update does not create', async () => {
  const object = await objects.apply(release('deleted', { dependsOn: [{ name: 'a' }, { name: 'b' }] }));
  interfereOnce(() => objects.remove(object));
  expect((await apply(release('deleted', object.spec))).status).toBe(400);
  expect((await plane.request('GET', pathOf(object))).status).toBe(404);
});

test('forcing the stamps takes no field from a manager that came in between', async () => {
  beforeWrite = () => undefined;
  await apply(release('owned', { postRenderers: noteRenderers('one') }));
  interfereOnce(() => objects.patch(release('owned'), { spec: { interval: '5m' } }));
  const { json } = await apply(release('owned', { postRenderers: noteRenderers('two') }));
  expect(json).toMatchObject({ code: 409, message: expect.stringContaining('.spec.interval') });
});

test('a follow-up that fails is a warning on a stored change', async () => {
  beforeWrite = (url) => (url.includes('fieldManager=fluxgate') ? 'fail' : undefined);
  await apply(release('follow-up', { postRenderers: noteRenderers('one') }));
  const { status, headers } = await apply(release('follow-up', { postRenderers: noteRenderers('two') }));
  expect([status, headers.warning]).toEqual([200, expect.stringContaining('flux reconcile helmrelease --force')]);
});
