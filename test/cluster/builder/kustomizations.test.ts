import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { objectRowsOf } from '../../../src/check/built/objects-shown.js';
import { changed } from '../../support/changes.js';
import { mustRun } from '../../support/processes.js';
import { program } from '../../support/programs.js';
import { buildRepository, checkRepository, repositoryWith } from '../../support/repository.js';
import { setting, UNKNOWN_VARIABLES } from '../../support/server-findings.js';
import { APPS_FILE, configMap, deployment, findingsIn, kustomization, object } from '../../support/small-fleet.js';

// test/flux/build.test.ts gives the same kinds of folder to the real controller.

const listing = (...resources) => ({ resources });
const withApps = (files, spec) => ({
  [APPS_FILE]: kustomization('apps', spec),
  'apps/a.yaml': configMap('a'),
  ...files,
});
const baseIn = (folder, listed = folder) =>
  withApps({
    'apps/kustomization.yaml': listing(listed),
    [`apps/${folder}/kustomization.yaml`]: listing('b.yaml'),
    [`apps/${folder}/b.yaml`]: configMap('b'),
  });
const latin1 = (text) => Buffer.from(`# Ren\xe9\n${text}`, 'latin1');
const appliedIn = async (files, flags) => (await buildRepository(files, flags)).objects.at(-1).value;

test.each([['web@v1'], ['web@v1/base'], ['my_web@v1/a/b'], ['web@v1/a/b', './web@v1/a/b']])(
  '%s is a folder',
  async (folder, listed = folder) => {
    expect((await appliedIn(baseIn(folder, listed))).metadata.name).toBe('b');
  },
);

describe('is denied, as a change too', () => {
  const OWN = { 'apps/kustomization.yaml': listing('a.yaml') };
  const PLUGIN = 'apiVersion: builtin\nkind: LabelTransformer\nmetadata: { name: a }\nlabels: { a: b }\n';

  test.each([
    ['a folder that reads as a Git address', baseIn('web@v1/a/b'), /write ".\/web@v1\/a\/b"/],
    [
      'a missing patch with @',
      { 'apps/kustomization.yaml': { ...listing('a.yaml'), patches: [{ path: 'a@b/c/d.yaml' }] } },
      /not exist/,
    ],
    ['a second file', { 'apps/Kustomization': listing('a.yaml') }, /apps\/Kustomization: .*keep one/],
    ['a second file in a base', { ...baseIn('b'), 'apps/b/kustomization.yml': listing() }, /b\/kustomization.yml: /],
    ['a file in Latin-1', { 'apps/kustomization.yaml': latin1('resources: [a.yaml]') }, /not in UTF-8/],
    [
      'a plugin in Latin-1',
      { 'apps/kustomization.yaml': { transformers: ['p.yaml'] }, 'apps/p.yaml': latin1(PLUGIN) },
      /p.yaml: .*UTF-8/,
    ],
    ...['https://git.example/parts', 'GitHub.com/a/b', '/parts'].map((component) => [
      `the component ${component}`,
      withApps({}, { components: [component], ignoreMissingComponents: true }),
      /apps.yaml: Flux takes only a relative path/,
    ]),
  ])('%s', async (_, edits, message) => {
    const root = await changed(withApps(OWN), edits);
    for (const flags of [{}, { base: 'HEAD' }]) {
      const findings = await findingsIn(root, flags);
      expect(findings).toEqual([expect.stringMatching(/^deny/)]);
      expect(findings[0]).toMatch(message);
    }
  });
});

describe('is unchecked, and not denied', () => {
  const child = kustomization('child', { components: ['${PART}'] });
  const unapplied = kustomization('child');

  test.each([
    ['a component that is unknown', child],
    ['one that may be missing', { ...child, spec: { ...child.spec, ignoreMissingComponents: true } }],
    [
      'a definition that Flux does not apply',
      { ...unapplied, metadata: { ...unapplied.metadata, ...setting('ssa', 'Ignore') } },
    ],
  ])('%s', async (_, definition) => {
    const files = withApps({ 'apps/a.yaml': definition, 'child/a.yaml': 'stray: 1' }, UNKNOWN_VARIABLES);
    const { kustomizations } = await buildRepository(files);
    expect(kustomizations.at(-1)).toMatchObject({ value: { metadata: { name: 'child' } }, state: 'unchecked' });
  });
});

describe("an entry of spec.images, beside the kustomization.yaml's", () => {
  const files = withApps(
    {
      'apps/a.yaml': deployment('basket'),
      'apps/kustomization.yaml': { ...listing('a.yaml'), images: [{ name: 'basket', newName: 'own' }] },
    },
    { images: [{ name: 'basket', newTag: '2' }] },
  );
  const imageOf = ({ spec }) => spec.template.spec.containers[0].image;

  test('gives what the flux program gives, for its version', async () => {
    const root = repositoryWith(files);
    const fluxVersion = /\d+\.\d+/.exec(await mustRun(program('flux'), ['--version']))[0];
    const built = await appliedIn(root, { fluxVersion });
    const args = ['build', 'kustomization', 'apps', '--dry-run', '--kustomization-file', join(root, APPS_FILE)];
    const [printed] = parseAllDocuments(await mustRun(program('flux'), [...args, '--path', join(root, 'apps')]));
    expect(imageOf(built)).toBe(imageOf(printed.toJS()));
  });

  test.each([
    ['2.8.x', 'basket:2'],
    ['2.9.x', 'own:2'],
  ])('under Flux %s, which a sibling tells, gives %s', async (version, image) => {
    const instance = object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', {
      spec: { distribution: { version } },
    });
    const all = { ...files, 'clusters/prod/a.yaml': kustomization('flux'), 'flux/a.yaml': instance };
    const { objects } = await buildRepository(all);
    expect(imageOf(objects.find(({ value }) => value.kind === 'Deployment').value)).toBe(image);
  });
});

test('what Flux passes over is not printed', async () => {
  const skipped = [configMap('b', {}, setting('ssa', 'Ignore')), configMap('c', {}, setting('reconcile', 'disabled'))];
  const rows = objectRowsOf(await buildRepository(withApps({ 'apps/b.yaml': skipped })));
  expect(rows.map(({ name }) => name)).toEqual(['apps', 'a']);
});

test('labels that Flux drops are not built, and the finding points at the one that is no string', async () => {
  const files = withApps({ 'apps/a.yaml': configMap('a', {}, { labels: { text: 'a', number: 1 } }) });
  expect(Object.keys((await appliedIn(files)).metadata.labels).join()).not.toMatch(/text|number/);
  const { findings, lineOf } = await checkRepository(files);
  expect(findings.map((finding) => `${finding.rule} ${lineOf(finding)}`)).toEqual(['value-not-string number: 1']);
});
