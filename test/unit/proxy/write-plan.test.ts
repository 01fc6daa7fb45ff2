import { expect, test } from 'vitest';
import { stampBody } from '../../../src/proxy/write-plan.js';
import { helmRelease, noteRenderers } from '../../support/objects.js';
import { installedSnapshot } from '../../support/proxy.js';

const REQUESTS = ['requestedAt', 'forceAt', 'resetAt'].map((name) => ({
  field: ['metadata', 'annotations', `reconcile.fluxcd.io/${name}`],
  value: 'token',
}));

test.each([
  ['the post-renderers', { postRenderers: noteRenderers('new') }, []],
  ['the strategy', { postRenderStrategy: 'combined' }, REQUESTS],
  ['the strategy and the values', { postRenderStrategy: 'combined', values: { a: 1 } }, []],
])("an apply that edits %s is followed by Flux's requests only if Flux misses it", (_, spec, followUp) => {
  const old = { ...helmRelease('shop', 'app'), status: { history: [installedSnapshot('app')] } };
  const body = helmRelease('shop', 'app', spec);
  const result = structuredClone(body);
  expect(stampBody(body, 'apply', { old, result, changes: REQUESTS, stamped: () => result })).toEqual(followUp);
  expect(body.metadata.annotations).toBeUndefined();
});
