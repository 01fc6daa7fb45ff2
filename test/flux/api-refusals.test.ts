import { afterAll, beforeAll, expect, test } from 'vitest';
import { fluxCrds } from '../support/control-plane.js';
import { startFlux } from '../support/flux.js';
import { kustomization } from '../support/objects.js';
import { DEFINITIONS, deployment, REFUSALS } from '../support/refusals.js';

// test/cluster plays what kustomize-controller does to an object before it applies it. This has the real one do it.

let flux;
beforeAll(async () => {
  flux = await startFlux({ crds: [...(await fluxCrds()), ...DEFINITIONS] });
  const files = REFUSALS.flatMap(({ id, wrong, right }) => [
    [`${id}/object.yaml`, wrong],
    [`right/${id}.yaml`, right],
  ]);
  await flux.repository('default', 'fleet', Object.fromEntries(files));
});
afterAll(() => flux?.stop());

async function verdictOn(folder) {
  const object = kustomization('default', folder, { path: `./${folder}`, retryInterval: '1h' });
  await flux.objects.apply(object);
  const readyOf = (live) => flux.condition(live, 'Ready');
  return readyOf(
    await flux.untilObject(object, 'decided', (live) => ['True', 'False'].includes(readyOf(live)?.status)),
  );
}

test('Flux applies every right twin', async () => {
  expect(await verdictOn('right')).toMatchObject({ status: 'True' });
});

test.concurrent.each(REFUSALS)(
  'Flux treats $id, at $field, as the table says',
  async ({ id, wrong, field, isSilent }) => {
    const verdict = await verdictOn(id);
    if (!isSilent) {
      expect(verdict).toMatchObject({ status: 'False', reason: 'ReconciliationFailed' });
      expect(verdict.message).toContain(wrong.metadata.name);
      return;
    }
    expect(verdict).toMatchObject({ status: 'True' });
    const { name } = wrong.metadata;
    const live = JSON.parse(await flux.plane.kubectl(['get', wrong.kind, name, '--output=json']));
    expect(live).not.toHaveProperty(field);
  },
);

test('a Deployment switches to Recreate only after a commit that changes rollingUpdate', async () => {
  const fileWith = (strategy) => ({ 'strategy/a.yaml': deployment({ strategy }, { name: 'switched' }) });
  const repository = await flux.repository('default', 'strategy', fileWith());
  const sourceRef = { kind: 'GitRepository', name: 'strategy' };
  const applier = kustomization('default', 'strategy', { path: './strategy', sourceRef, retryInterval: '1h' });
  await flux.objects.apply(applier);
  await flux.ready(applier);

  async function verdictAfter(strategy) {
    const commit = await repository.commit(fileWith(strategy));
    await flux.reconcile(repository);
    const isJudged = (live) =>
      live.status.lastAttemptedRevision?.includes(commit) && flux.condition(live, 'Ready').status !== 'Unknown';
    return flux.condition(await flux.untilObject(applier, 'decided', isJudged), 'Ready');
  }
  expect((await verdictAfter({ type: 'Recreate' })).message).toContain('rollingUpdate: Forbidden');
  expect(await verdictAfter({ rollingUpdate: { maxSurge: 1 } })).toMatchObject({ status: 'True' });
  expect(await verdictAfter({ type: 'Recreate' })).toMatchObject({ status: 'True' });
});
