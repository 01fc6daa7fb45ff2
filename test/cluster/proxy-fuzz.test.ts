import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { postRenderersDigest } from '../../src/flux/post-renderers.js';
import { startControlPlane } from '../support/control-plane.js';
import { annotation, objectsIn, pathOf } from '../support/objects.js';
import { mayBeRefused, mixedOddities, needsObject, requestFor, singleOddities, STORED } from '../support/odd-writes.js';
import { startProxy } from '../support/proxy.js';

// Each write goes once straight to the API server and once through the proxy, into a namespace for each.

const seed = Number(process.env.PROXY_SEED ?? 1);
const numRuns = Number(process.env.PROXY_RUNS ?? 150);
const TIMEOUT_MS = 1_800_000;

let plane, objects, proxy, direct, proxied;
let count = 0;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  const policy = join(plane.dir, 'policy.yaml');
  writeFileSync(policy, 'audit: true\n');
  proxy = await startProxy(['--kubeconfig', plane.kubeconfig, '--policy', policy]);
  direct = { namespace: await plane.namespace('direct'), request: plane.request };
  proxied = { namespace: await plane.namespace('proxied'), request: proxy.request };
});
afterAll(async () => {
  await proxy?.stop();
  await plane?.stop();
});

async function outcomeOf(oddity, name, { namespace, request }) {
  const object = { ...STORED, metadata: { name, namespace } };
  const before = needsObject(oddity) ? await objects.apply(object) : undefined;
  const { method, path, body, headers } = requestFor(oddity, name, before);
  const answer = await request(method, pathOf(object, '') + path, body, undefined, headers);

  const { status, text, json } = await plane.request('GET', pathOf(object));
  const after = status === 200 ? json : undefined;
  const isWritten = after?.metadata.resourceVersion !== before?.metadata.resourceVersion;
  const own = Object.entries(after?.metadata.annotations ?? {}).filter(([key]) => !/^(fluxgate|reconcile)\./.test(key));
  // As text, in which numbers are exact.
  const spec = after?.spec && text.slice(text.indexOf('"spec":'));
  return { answer, after, isWritten, stored: JSON.stringify([after?.metadata.labels, own, spec]) };
}

/** Undefined when the proxy did as the API server does. */
async function differenceIn(oddity) {
  const name = `odd-${count++}`;
  const [expected, actual] = await Promise.all([direct, proxied].map((way) => outcomeOf(oddity, name, way)));
  const { status, text } = actual.answer;
  if (mayBeRefused(oddity) && status === 400 && text.includes('send it as JSON') && !actual.isWritten) return undefined;
  if (status !== expected.answer.status) return `${status} for ${expected.answer.status}: ${text.slice(0, 260)}`;
  if (actual.stored !== expected.stored)
    return `stored ${actual.stored.slice(-300)} for ${expected.stored.slice(-300)}`;
  if (!actual.isWritten || actual.stored.includes('value: old')) return undefined;
  const digest = annotation(actual.after, 'fluxgate.dev/post-renderers-digest');
  return digest === postRenderersDigest(actual.after) ? undefined : 'stored without its stamp';
}

async function differencesIn(oddities) {
  const differences = [];
  for (const oddity of oddities) {
    const difference = await differenceIn(oddity);
    const shown = JSON.stringify({ ...oddity, value: oddity.value.slice(0, 40) });
    if (difference) differences.push(`${shown}: ${difference}`);
  }
  return differences;
}

test(
  'each odd write alone is answered and stored as by the API server',
  async () => {
    expect(await differencesIn(singleOddities)).toEqual([]);
  },
  TIMEOUT_MS,
);

test(
  `so are mixtures of them (seed ${seed})`,
  async () => {
    expect(await differencesIn(fc.sample(mixedOddities, { seed, numRuns }))).toEqual([]);
  },
  TIMEOUT_MS,
);
