import { expect, test } from 'vitest';
import { chart, fromChart, verdictOn, withRelease } from '../../support/charts.js';
import { object } from '../../support/small-fleet.js';

const listing = (...valuesFiles) => fromChart({ valuesFiles, reconcileStrategy: 'Revision' });
const needing = (dependency) => ({ dependencies: [{ name: 'db', ...dependency }] });

test.each([
  [listing('values.yaml'), {}, /write ".\/app\/values.yaml" @ - values.yaml$/],
  [listing('app/values.yaml', 'app/list.yaml'), { files: { 'list.yaml': '- a' } }, /is no YAML map/],
  [{}, { values: 'a: 1\nb: [' }, /Helm cannot load the chart: cannot load values.yaml/],
  [{}, { files: { 'values.schema.json': { type: 'Object' } } }, /no valid JSON Schema at \/type.* @ \{"type"/],
  [{}, { version: 'one' }, /version "one" is invalid/],
  [{}, needing({ version: '2.x', repository: 'file://../db' }), /db is at 1.0.0, not in "2.x".* @ version: 2.x$/],
  [{}, needing({ version: '1.x', repository: '@stable' }), /write the URL of db's @ repository/],
])('%j with %j', async (spec, ofChart, message) => {
  const verdict = await verdictOn({ ...withRelease(spec, ofChart), ...chart({ name: 'db' }, 'db') });
  expect(verdict).toEqual([expect.stringMatching(/^deny chart-invalid: /)]);
  expect(verdict[0]).toMatch(message);
});

test.each(['1.0.0', 'latest'])("a digest after an OCIRepository's tag %s, with no need to fetch", async (name) => {
  const spec = { interval: '10m', url: 'oci://127.0.0.1:1/app', ref: { tag: `${name}@sha256:${'a'.repeat(64)}` } };
  const files = {
    ...withRelease({ chart: undefined, chartRef: { kind: 'OCIRepository', name: 'app', namespace: 'flux-system' } }),
    'clusters/prod/source.yaml': object(
      'source.toolkit.fluxcd.io/v1',
      'OCIRepository',
      'app',
      { spec },
      { namespace: 'flux-system' },
    ),
  };
  expect(await verdictOn(files)).toEqual([expect.stringMatching(/^deny chart-invalid: .*ref\.digest @ tag: /)]);
});
