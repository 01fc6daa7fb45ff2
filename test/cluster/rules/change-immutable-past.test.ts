import { describe, expect, test } from 'vitest';
import { changed, edit, git, verdictOnChange } from '../../support/changes.js';
import { RELEASE_FILE, releaseOf, verdictOn, withRelease } from '../../support/charts.js';
import { definitionOf } from '../../support/refusals.js';
import { repositoryWith } from '../../support/repository.js';
import { apps, configMap, object } from '../../support/small-fleet.js';

// The cluster need not hold what the base says.

const sealed = (a, metadata) => apps(object('v1', 'ConfigMap', 'a', { immutable: true, data: { a } }, metadata));
const FORCED = { annotations: { 'kustomize.toolkit.fluxcd.io/force': 'enabled' } };
const REVERT = /^warn change-immutable: .*goes back to what Git had before/;
const DENIAL = /^deny change-immutable: (?!.*--base)/;

/** Each is a commit, but the last, which is in the work tree. */
async function historyOf(first, second, ...later) {
  const root = await changed(first, second);
  for (const files of later) {
    await git(root, 'add', '-A');
    await git(root, 'commit', '-qm', 'Change');
    edit(root, files);
  }
  return root;
}

describe('an edit of a fixed field', () => {
  const selecting = (selector) => ({ [RELEASE_FILE]: releaseOf({ values: { selector } }) });
  test.each([
    ['that is reverted', [sealed('a'), sealed('b'), sealed('a')], REVERT],
    [
      'that is reverted after other attempts',
      [sealed('a'), sealed('b'), { 'README.md': '' }, sealed('c'), sealed('a')],
      REVERT,
    ],
    ['that is reverted in a release', [withRelease(), selecting('other'), selecting('app')], REVERT],
    ['to a value that never was', [sealed('a'), sealed('b'), sealed('c')], DENIAL],
    ['back from one that was forced', [sealed('a'), sealed('b', FORCED), sealed('b'), sealed('a')], DENIAL],
    ['back to an object that was pruned since', [sealed('a'), apps(configMap('x')), sealed('b'), sealed('a')], DENIAL],
  ])('%s', async (_, commits, line) => {
    expect(await verdictOn(await historyOf(...commits), { base: 'HEAD' })).toEqual([expect.stringMatching(line)]);
  });

  test('in a shallow clone says how to pass the commit that Flux last applied', async () => {
    const whole = await historyOf(sealed('a'), sealed('b'), {});
    const root = repositoryWith({});
    await git(root, 'clone', '-q', '--depth=1', `file://${whole}`, '.');
    edit(root, sealed('a'));
    expect(await verdictOn(root, { base: 'HEAD' })).toEqual([
      expect.stringMatching(/^deny change-immutable: .*the commit that it last applied as --base/),
    ]);
  });
});

test.each([
  [{}, /^warn change-immutable: .*installed before Flux 2.8/],
  [{ crds: 'CreateReplace' }, /^deny change-immutable/],
  [{ serverSideApply: 'enabled' }, /^deny change-immutable/],
])("a stored version that a chart's crds/ drops, with %j", async (upgrade, line) => {
  const files = (version, stored) => ({
    ...withRelease({ upgrade }, { version }),
    'app/crds/thing.yaml': definitionOf('Thing', { type: 'object' }, { versions: { [stored]: true } }),
  });
  const verdict = await verdictOnChange(files('1.0.0', 'v1'), files('1.1.0', 'v2'));
  expect(verdict.filter((one) => one.includes('change-immutable'))).toEqual([expect.stringMatching(line)]);
});
