import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chart, fromChart, releaseOf } from '../../support/charts.js';
import { committed } from '../../support/checkout.js';
import { gitRepository } from '../../support/objects.js';
import { applying, checkRepository, repositoryWith } from '../../support/repository.js';
import { configMap } from '../../support/small-fleet.js';

const sourceOf = (name, spec) => gitRepository('flux-system', name, spec);
const usersOf = (name) => ['a', 'b'].map((one) => applying(one, one, { sourceRef: { kind: 'GitRepository', name } }));
const FILES = { 'a/map.yaml': configMap('a'), 'b/map.yaml': configMap('b'), ...chart() };
const fleet = (...objects) => ({ 'clusters/prod/all.yaml': objects, ...FILES });

async function verdicts(files, flags) {
  const { findings, lineOf } = await checkRepository(files, flags);
  return findings.map((one) => `${one.severity} ${one.rule}: ${one.message} @ ${lineOf(one)}`);
}

test.each([
  [
    { sparseCheckout: ['a', 'b', 'clusters', 'billing'] },
    /^deny source-fails: the checkout has no billing.* @ - billing$/,
  ],
  [{ sparseCheckout: ['clusters', '/a'] }, /write it plainly/],
  [{ sparseCheckout: ['billing'], suspend: true }, /^warn source-fails/],
])("the root's own source with %j", async (spec, verdict) => {
  const files = fleet(sourceOf('flux-system', spec), ...usersOf('flux-system'));
  expect(await verdicts(files)).toEqual([expect.stringMatching(verdict)]);
});

test.each([
  [{ fromPath: 'aa', toPath: 'new' }, /in flux-system, aa does not exist.* @ fromPath: aa$/],
  [{ toPath: 'b' }, /has a folder b; name a new one @ toPath: b$/],
])('an include with %j is one finding for all its users', async (paths, verdict) => {
  const other = sourceOf('other', { include: [{ repository: { name: 'flux-system' }, ...paths }] });
  const files = fleet(sourceOf('flux-system'), other, ...usersOf('other'));
  expect(await verdicts(files)).toEqual([expect.stringMatching(verdict)]);
});

test('for a release, its chart is not found', async () => {
  const release = releaseOf(
    fromChart({ sourceRef: { kind: 'GitRepository', name: 'other', namespace: 'flux-system' } }),
  );
  const files = fleet(sourceOf('flux-system'), sourceOf('other', { sparseCheckout: ['app', 'gone'] }), release);
  expect(await verdicts(files)).toEqual([expect.stringMatching(/^deny chart-not-found: .* @ - gone$/)]);
});

test('a source from outside Git is reported at the reference to it', async () => {
  const outside = repositoryWith({ 'source.yaml': sourceOf('other', { sparseCheckout: ['gone'] }) });
  const files = fleet(sourceOf('flux-system'), usersOf('other')[0]);
  expect(await verdicts(files, { with: [join(outside, 'source.yaml')] })).toEqual([
    expect.stringMatching(/^deny source-fails: in GitRepository\/flux-system\/other, .* @ sourceRef:$/),
  ]);
});

test('a change that removes a listed folder, which no build reads, is denied', async () => {
  const other = sourceOf('other', { sparseCheckout: ['a', 'b', 'app'] });
  const root = await committed(fleet(sourceOf('flux-system'), other, ...usersOf('other')));
  rmSync(join(root, 'app'), { recursive: true });
  expect(await verdicts(root, { base: 'HEAD' })).toEqual([expect.stringMatching(/^deny source-fails: .* @ - app$/)]);
});
