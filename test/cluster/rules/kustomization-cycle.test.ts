import { expect, test } from 'vitest';
import { applying, buildFindings } from '../../support/repository.js';

test('two Kustomizations that apply each other give one finding', async () => {
  const findings = await buildFindings(undefined, {
    'clusters/prod/one.yaml': applying('one', './one'),
    'one/two.yaml': applying('two', './two'),
    'two/one.yaml': applying('one', './one'),
  });
  expect(findings).toEqual([
    expect.stringMatching(/^warn two\/one.yaml:4: .*one -> flux-system\/two -> flux-system\/one/),
  ]);
});

test('a path that makes itself again under ever new names ends', async () => {
  const findings = await buildFindings('kustomization-cycle', {
    'clusters/prod/one.yaml': applying('one', './loop', { namePrefix: 'x-' }),
    'loop/again.yaml': applying('again', './loop', { namePrefix: 'y-' }),
  });
  expect(findings).toEqual([expect.stringMatching(/^warn loop\/again.yaml:8: this is the path of .*flux-system\/one/)]);
});

test('a root that applies itself is no cycle', async () => {
  expect(
    await buildFindings(undefined, { 'clusters/prod/root.yaml': applying('flux-system', './clusters/prod') }),
  ).toEqual([]);
});
