import { afterAll, beforeAll, test } from 'vitest';
import { edit } from '../support/changes.js';
import { crdsWithIgnore, startFlux } from '../support/flux.js';
import { IGNORED_FIELDS } from '../support/ignored-fields.js';
import { gitRepository, kustomization } from '../support/objects.js';
import { deployment } from '../support/refusals.js';
import { settle } from '../support/settling.js';

// The controller judges the table that test/cluster holds `change-removes-ignored` to.

let flux;
beforeAll(async () => {
  flux = await startFlux({ crds: await crdsWithIgnore() });
});
afterAll(() => flux?.stop());

test.concurrent.for(IGNORED_FIELDS)('an ignored field that is $name', async (row, { expect }) => {
  const namespace = await flux.plane.namespace();
  const source = gitRepository(namespace, 'fleet', { url: flux.git.urlOf(namespace) });
  const root = kustomization(namespace, 'root', { path: './clusters/prod' });
  const apps = kustomization(namespace, 'apps', { path: './apps', ignore: [{ paths: [row.path] }] });
  const web = (spec) => ({ 'apps/web.yaml': deployment(spec, { name: 'web', namespace }) });
  await flux.git.commit(namespace, { 'README.md': '' });
  const folder = (await flux.git.git(namespace, ['rev-parse', '--show-toplevel'])).trim();
  edit(folder, { 'clusters/prod/all.yaml': [source, root, apps], ...web(row.before) });
  await flux.git.commit(namespace, {});
  for (const object of [source, root]) await flux.objects.apply(object);
  await settle(flux, namespace);

  const readyAfter = async (spec) => {
    edit(folder, web(spec));
    await flux.git.commit(namespace, {});
    await settle(flux, namespace);
    return flux.condition(await flux.objects.get(apps), 'Ready').message;
  };
  const [FAILS, PASSES] = [/^replace operation does not apply/, /^Applied revision/];
  expect(await readyAfter(row.after)).toMatch(row.outcome === 'fails' ? FAILS : PASSES);
  expect(await readyAfter({ ...row.after, paused: true })).toMatch(row.outcome.startsWith('fails') ? FAILS : PASSES);
});
