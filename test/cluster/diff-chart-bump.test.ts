import { expect, test } from 'vitest';
import { changed, planIn, runDiff } from '../support/changes.js';
import {
  chart,
  configMapOf,
  DEPLOYMENT,
  fromRepository,
  helmRepository,
  RELEASE_FILE,
  releaseOf,
} from '../support/charts.js';
import { checkRepository, ENTRY } from '../support/repository.js';

const SOURCE = 'HelmRepository/default/charts';
const CLAIM = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: "{{ .Release.Name }}"}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`;
const LABELS =
  '  labels: {helm.sh/chart: "{{ .Chart.Name }}-{{ .Chart.Version }}", app.kubernetes.io/version: "{{ .Chart.AppVersion }}"}\n';

// The second version has another selector, no claim, and a newer subchart.
function versionOf(version, selector, more) {
  const templates = { 'deployment.yaml': DEPLOYMENT.replaceAll('default "app"', `default "${selector}"`), ...more };
  const ofSubchart = { 'map.yaml': configMapOf(['a: b'], '{{ .Release.Name }}', LABELS) };
  return {
    ...chart({ version, templates }, `charts/app-${version}`),
    ...chart(
      { name: 'sub', version: `1${version}`, appVersion: `v${version}`, templates: ofSubchart },
      `charts/app-${version}/charts/sub`,
    ),
  };
}
const releases = (version) => ({
  [RELEASE_FILE]: ['basket', 'search'].map((name) => releaseOf(fromRepository(version), name)),
});
const bump = () =>
  changed(
    {
      ...versionOf('1.0.0', 'old', { 'claim.yaml': CLAIM }),
      ...versionOf('2.0.0', 'new'),
      'clusters/prod/charts.yaml': helmRepository({ url: 'https://charts.invalid' }),
      ...releases('1.0.0'),
    },
    releases('2.0.0'),
  );
const flagsFor = (root) => ({ source: new Map([[SOURCE, `${root}/charts`]]) });

test("each release is denied at its own version, and a subchart's labels are left out", async () => {
  const root = await bump();
  const { findings, lineOf } = await checkRepository(root, { base: 'HEAD', ...flagsFor(root) });
  const denials = findings.filter(({ rule }) => rule === 'change-immutable');
  expect(denials.map((one) => [one.name, lineOf(one)])).toEqual([
    ['basket', 'version: 2.0.0'],
    ['search', 'version: 2.0.0'],
  ]);
  const { objects, folded } = await planIn(root, flagsFor(root));
  expect([folded, objects.filter(({ kind }) => kind === 'ConfigMap')]).toEqual([4, []]);
});

test('the plan starts with the data that is deleted, and a finding names its object', async () => {
  const root = await bump();
  const diff = async (output) =>
    (await runDiff(root, [ENTRY, '--base=HEAD', '--offline', `--source=${SOURCE}=charts`, '-o', output])).stdout;
  expect(await diff('text')).toMatch(
    /^Plan for clusters\/prod\n {2}delete +PersistentVolumeClaim default\/basket .*its volume/,
  );
  const markdown = await diff('markdown');
  expect(markdown).toMatch(/### Plan\n\n- \*\*delete\*\* PersistentVolumeClaim `default\/basket`/);
  expect(markdown).toMatch(/- \*\*deny\*\* .*Deployment `default\/search`/);
  expect(markdown).toMatch(/\nChecked .*2 denied.*\n$/);
});

test('a fault that one template gives several objects names them all', async () => {
  const files = {
    ...chart({ templates: { 'map.yaml': configMapOf(['size: 1']) } }),
    [RELEASE_FILE]: [releaseOf(), releaseOf({}, 'search')],
  };
  const { findings } = await checkRepository(files);
  expect(findings).toMatchObject([{ name: 'basket', message: expect.stringContaining('(also for default/search)') }]);
});
