import { expect, test } from 'vitest';
import { verdictOnChange } from '../../support/changes.js';
import { verdictOn } from '../../support/charts.js';
import { APPS_FILE, deployment, kustomization, object } from '../../support/small-fleet.js';

// A finding points at the setting of a kustomization that gave the field its value.

const { template } = deployment('setup').spec;
const job = object('batch/v1', 'Job', 'setup', {
  spec: { template: { spec: { ...template.spec, restartPolicy: 'Never' } } },
});
const fleet = ({ base, overlay, spec } = {}) => ({
  [APPS_FILE]: kustomization('apps', spec),
  'apps/kustomization.yaml': { resources: ['../base'], ...overlay },
  'base/kustomization.yaml': { resources: ['all.yaml'], ...base },
  'base/all.yaml': [deployment('basket', { image: 'other:1' }), job],
});
const linesOf = (verdict) => [...new Set(verdict.map((finding) => finding.split(' @ ').at(-1)))];

test.each([
  [{ overlay: { namespace: 'absent' } }, 'namespace: absent'],
  [{ base: { namespace: 'absent' }, overlay: { namespace: 'outer' } }, 'namespace: outer'],
  [{ base: { commonAnnotations: { 'a/b/c': 'x' } } }, 'a/b/c: x'],
  [{ overlay: { labels: [{ pairs: { team: 'two words' } }] } }, 'team: two words'],
  [{ spec: { commonMetadata: { labels: { team: 'two words' } } } }, 'team: two words'],
  [{ overlay: { replicas: [{ name: 'basket', count: -1 }] } }, 'count: -1'],
])('%j', async (settings, line) => {
  expect(linesOf(await verdictOn(fleet(settings)))).toEqual([line]);
});

test.each([
  [{ overlay: { labels: [{ pairs: { env: 'prod' }, includeSelectors: true }] } }, 'env: prod'],
  [{ overlay: { images: [{ name: 'basket', newTag: 'v2' }] } }, 'newTag: v2'],
  [{ spec: { images: [{ name: 'basket', newName: 'cart' }] } }, 'newName: cart'],
])('the change to %j', async (settings, line) => {
  expect(linesOf(await verdictOnChange(fleet(), fleet(settings)))).toEqual([line]);
});

test("of two apps' equal settings, it takes the app's own", async () => {
  const app = (name, team) => ({
    [`apps/${name}/kustomization.yaml`]: `resources: [a.yaml]\ncommonAnnotations:\n  a/b/c: ${team} # ${name}\n`,
    [`apps/${name}/a.yaml`]: deployment(name),
  });
  const files = { [APPS_FILE]: kustomization('apps'), ...app('one', 'x'), ...app('two', 'x') };
  expect(linesOf(await verdictOn(files))).toEqual(['a/b/c: x # one', 'a/b/c: x # two']);
});
