import { afterAll, beforeAll, expect, test } from 'vitest';
import { CEL, NO_CEL } from '../support/flux-expressions.js';
import { startFlux } from '../support/flux.js';
import { applying } from '../support/repository.js';

let flux;
beforeAll(async () => {
  flux = await startFlux();
  await flux.plane.api('POST', '/api/v1/namespaces', { metadata: { name: 'flux-system' } });
});
afterAll(() => flux?.stop());

// The controller parses the expressions before it looks for its source.
test.each([...CEL, ...NO_CEL].map((text, at) => [text, at]))('%j stalls only if it is denied', async (current, at) => {
  const healthCheckExprs = [{ apiVersion: 'example.com/v1', kind: 'Widget', current }];
  const object = applying(`apps-${at}`, './apps', { healthCheckExprs });
  await flux.objects.apply(object);
  const failed = await flux.untilObject(object, 'failed', (one) => flux.condition(one, 'Ready')?.status === 'False');
  const reason = NO_CEL.includes(current) ? 'InvalidCELExpression' : 'ArtifactFailed';
  expect(flux.condition(failed, 'Ready').reason).toBe(reason);
});
