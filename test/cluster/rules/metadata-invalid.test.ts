import { expect, test } from 'vitest';
import { configMapOf, fromChart, verdictOn, withRelease } from '../../support/charts.js';
import { configMap, widget } from '../../support/refusals.js';
import { applying } from '../../support/repository.js';
import { findingsOf, UNKNOWN_VARIABLES } from '../../support/server-findings.js';
import { apps, findingsIn } from '../../support/small-fleet.js';

// test/cluster/api-refusals.test.ts holds this rule against the API server.
const findings = findingsOf('metadata-invalid');

test('a name and labels are judged without a schema', async () => {
  expect(await findings(widget({}, { name: 'Any:Name', labels: { a: 'two words' } }))).toEqual([
    expect.stringMatching(/^deny metadata.name: the name of a Widget must be at most 253/),
    expect.stringMatching(/^deny metadata.labels.a: a label value must be at most 63/),
  ]);
});

test('a label from commonMetadata counts', async () => {
  const spec = { commonMetadata: { labels: { team: 'a/b' } } };
  expect(await findings(configMap({}), { spec })).toEqual([expect.stringMatching(/^deny .*team: a label value/)]);
});

test('a namespace has no dot', async () => {
  expect(await findings(configMap({}, { namespace: 'a.b' }))).toEqual([
    expect.stringMatching(/^deny metadata.namespace: a namespace must be/),
  ]);
});

test('an unknown value is not held against the length', async () => {
  const labels = { a: `${'a'.repeat(60)}\${A}` };
  expect(await findings(configMap({}, { labels }), { spec: UNKNOWN_VARIABLES })).toEqual([]);
});

test('labels that Flux drops are not refused', async () => {
  expect(await findings(configMap({}, { labels: { a: 'two words', b: 1 } }))).toEqual([]);
});

test("says that the + in a chart's label is Flux's", async () => {
  const templates = { 'a.yaml': configMapOf(['a: b'], 'a', '  labels:\n    chart: app-{{ .Chart.Version }}\n') };
  expect(await verdictOn(withRelease(fromChart({ reconcileStrategy: 'Revision' }), { templates }))).toEqual([
    expect.stringMatching(/^deny metadata-invalid: .*Flux gives the chart the version 1.0.0\+\w{12}, so pipe/),
  ]);
});

test('a variable in a name is passed over under a root that is not in Git, which may define it', async () => {
  const object = widget({}, { name: 'aks-${CLUSTER}' });
  expect(await findingsIn({ 'clusters/prod/all.yaml': object })).toEqual([]);
  expect(await findingsIn(apps(object))).toEqual([expect.stringMatching(/^deny metadata-invalid/)]);
});

test('a root that applies itself fills in the variables within its own variables', async () => {
  const postBuild = { substitute: { STAGE: 'prod', CLUSTER: '${STAGE}-a' } };
  const objects = [applying('flux-system', './clusters/prod', { postBuild }), widget({}, { name: 'aks-${CLUSTER}' })];
  expect(await findingsIn({ 'clusters/prod/all.yaml': objects })).not.toContainEqual(expect.stringMatching(/^deny/));
});
