import { expect, test } from 'vitest';
import { verdictOnChange } from '../../support/changes.js';
import { chart, DEPLOYMENT, fromChart, RELEASE_FILE, releaseOf, withRelease } from '../../support/charts.js';
import { definitionOf } from '../../support/refusals.js';

const EDIT = { 'app/templates/deployment.yaml': DEPLOYMENT.replace('- name: app', '- name: web') };

test('a template that is edited under the same version, at its first new line', async () => {
  expect(await verdictOnChange(withRelease(), EDIT)).toEqual([
    expect.stringMatching(
      /^warn change-missed: .*templates\/deployment.yaml is edited, but the chart stays at 1.0.0; raise .* @ - name: web$/,
    ),
  ]);
});

test('it is missed even when a value upgrades the release', async () => {
  const edits = { ...EDIT, [RELEASE_FILE]: releaseOf({ values: { replicaCount: 2 } }) };
  expect(await verdictOnChange(withRelease(), edits)).toEqual([expect.stringMatching(/^warn change-missed/)]);
});

test('not under Revision, and not for a file that renders nothing', async () => {
  expect(await verdictOnChange(withRelease(fromChart({ reconcileStrategy: 'Revision' })), EDIT)).toEqual([]);
  expect(await verdictOnChange(withRelease(), { 'app/README.md': 'About the chart' })).toEqual([]);
});

test('a value that an ImagePolicy sets', async () => {
  const annotations = {
    'path.fluxgate.dev/tag': '$.spec.values.image.tag',
    'policy.fluxgate.dev/tag': 'default:app:tag',
  };
  const tagged = (tag) => ({ [RELEASE_FILE]: releaseOf({ values: { image: { tag } } }, 'basket', { annotations }) });
  expect(await verdictOnChange({ ...withRelease(), ...tagged('v1') }, tagged('v2'))).toEqual([
    expect.stringMatching(/an ImagePolicy sets that.* @ tag: v2$/),
  ]);
});

test("a changed CRD in a chart's crds/, unless it is replaced or applied elsewhere", async () => {
  const definition = (field) => definitionOf('Thing', { type: 'object', properties: { [field]: { type: 'string' } } });
  const edit = { ...chart({ version: '1.1.0' }), 'app/crds/thing.yaml': definition('new') };
  const verdictWith = (spec, more) =>
    verdictOnChange({ ...withRelease(spec), 'app/crds/thing.yaml': definition('old'), ...more }, edit);
  expect(await verdictWith({})).toEqual([
    expect.stringMatching(/^warn change-missed: .* before Flux 2.8: .*things.example.com in crds\/.*CreateReplace/),
  ]);
  for (const upgrade of [{ serverSideApply: 'disabled' }, { serverSideApply: 'enabled', crds: 'Skip' }])
    expect(await verdictWith({ upgrade })).toEqual([expect.stringContaining('Flux will miss this: the chart changes')]);
  expect(await verdictWith({ upgrade: { serverSideApply: 'enabled' } })).toEqual([]);
  expect(await verdictWith({ upgrade: { crds: 'CreateReplace' } })).toEqual([]);
  expect(await verdictWith({}, { 'clusters/prod/crd.yaml': definition('new') })).toEqual([]);
});

test("CreateReplace in the commit of a chart's new version, unless the release is upgraded once more", async () => {
  const definition = (field) => definitionOf('Thing', { type: 'object', properties: { [field]: { type: 'string' } } });
  const install = { serverSideApply: false };
  const verdictWith = (spec) =>
    verdictOnChange(
      { ...withRelease({ install }), 'app/crds/thing.yaml': definition('old') },
      {
        ...withRelease({ install, upgrade: { crds: 'CreateReplace' }, ...spec }, { version: '1.1.0' }),
        'app/crds/thing.yaml': definition('new'),
      },
    );
  expect(await verdictWith({})).toEqual([
    expect.stringMatching(/^warn change-missed: .*start before this spec.*first merge .* @ crds: CreateReplace$/),
  ]);
  expect(await verdictWith({ values: { replicaCount: 2 } })).toEqual([]);
});
