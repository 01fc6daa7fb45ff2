import { expect, test } from 'vitest';
import { changed } from '../../support/changes.js';
import { chart, releaseOf } from '../../support/charts.js';
import { definitionOf } from '../../support/refusals.js';
import { applying, buildFindings } from '../../support/repository.js';
import { apps, kustomization, object, release, source, UNCHECKED } from '../../support/small-fleet.js';

const RBAC = 'rbac.authorization.k8s.io/v1';
const ROOT = { 'clusters/prod/sync.yaml': applying('flux-system', './clusters/prod') };
const queue = (name = 'orders', kind = 'Queue') => object('example.com/v1', kind, name);
const definition = definitionOf('Queue', { type: 'object' });
const beside = (...objects) => ({ ...ROOT, ...apps(queue(), ...objects) });
const missingIn = (files, flags) => buildFindings('crd-missing', files, flags);
const role = (verbs, labels) =>
  object(
    RBAC,
    'ClusterRole',
    'operator',
    { rules: [{ apiGroups: ['*'], resources: ['customresourcedefinitions'], verbs }] },
    { labels },
  );

test.each([
  ['once for a group', beside(queue('second'), queue('third', 'Topic')), 'the CRD of Queue in example.com'],
  ['with the nearest kind', beside(definition, queue('typo', 'Queues')), 'write "Queue"'],
  [
    'in a chart',
    { ...ROOT, ...apps(releaseOf()), ...chart({ templates: { 'a.yaml': queue() } }) },
    'the release fails',
  ],
  ['beside a role that only reads', beside(role(['get'])), 'its Kustomization fails'],
  ["beside Flux's own rights", beside(role(['*'], { 'app.kubernetes.io/part-of': 'flux' })), '--with'],
])('warns %s', async (_, files, text) => {
  expect(await missingIn(files)).toEqual([expect.stringContaining(text)]);
});

test.each([
  ['the repository has the CRD', beside(definition)],
  ['a chart brings it', { ...beside(releaseOf()), ...chart({ files: { 'crds/a.yaml': definition } }) }],
  ['a chart is not rendered', beside(source('basket'), release('basket'))],
  ['a Kustomization is not built', { ...beside(), ...UNCHECKED }],
  ['an operator may create it', beside(role(['create']))],
  ['the root is not in Git', apps(queue())],
  ["it is a cloud's", { ...ROOT, ...apps(object('cloud.google.com/v1', 'BackendConfig', 'a')) }],
])('is silent where %s', async (_, files) => {
  expect(await missingIn(files)).toEqual([]);
});

test('with a base, a CRD that goes is new, and one that an untouched chart brings is found', async () => {
  const other = { ...beside(), 'clusters/prod/crds.yaml': kustomization('crds') };
  const gone = await changed({ ...other, 'crds/a.yaml': definition }, { 'crds/a.yaml': definitionOf('Topic', {}) });
  expect(await missingIn(gone, { base: 'HEAD' })).toHaveLength(1);
  const brought = { ...other, 'crds/a.yaml': releaseOf(), ...chart({ files: { 'crds/a.yaml': definition } }) };
  expect(await missingIn(await changed({ ...brought, ...apps(source('a')) }, apps(queue())), { base: 'HEAD' })).toEqual(
    [],
  );
});
