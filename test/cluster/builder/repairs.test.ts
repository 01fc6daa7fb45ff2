import { describe, expect, test } from 'vitest';
import { changed } from '../../support/changes.js';
import {
  chart,
  configMapOf,
  fromChart,
  helmRepository,
  RELEASE_FILE,
  releaseOf as plainRelease,
} from '../../support/charts.js';
import { checkRepository } from '../../support/repository.js';
import { APPS_FILE, configMap, deployment, kustomization, object, release, source } from '../../support/small-fleet.js';

const releaseOf = (spec, name) => plainRelease({ ...fromChart({ reconcileStrategy: 'Revision' }), ...spec }, name);
const faulty = (name) => configMap(name, { size: 1 });
const flow = (name, data) =>
  `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}, namespace: default}, data: {${data}}}\n`;

/** Each finding as `SEVERITY new|old NAME`, with the rule where it is not the one on numbers in a ConfigMap. */
async function judged(before, edits) {
  const { findings } = await checkRepository(await changed(before, edits), { base: 'HEAD', fluxVersion: '2.9' });
  const lines = findings.map(({ severity, name, rule, ...finding }) =>
    [severity, finding.new ? 'new' : 'old', name, ...(rule === 'value-not-string' ? [] : [rule])].join(' '),
  );
  return lines.sort();
}

describe('a list that names a missing file', () => {
  const LIST = 'apps/kustomization.yaml';
  const BEFORE = {
    [APPS_FILE]: kustomization('apps'),
    [LIST]: 'resources: [old.yaml, web.yml]\n',
    'apps/old.yaml': faulty('old'),
    'apps/web.yaml': configMap('web'),
  };
  const REPAIR = { [LIST]: 'resources: [old.yaml, web.yaml]\n' };

  test('is repaired without a denial for what it hid', async () => {
    expect(await judged(BEFORE, REPAIR)).toEqual(['warn old old']);
  });

  test.each([
    ['in another file', { ...REPAIR, 'apps/web.yaml': faulty('web') }],
    ['in the file that was missing', { 'apps/web.yml': faulty('web'), 'apps/web.yaml': null }],
  ])('a fault that comes with the repair, %s, is denied', async (_, edits) => {
    const renamed = { ...BEFORE, 'apps/web.yaml': configMap('web', { size: '1' }) };
    expect(await judged(renamed, edits)).toEqual(['deny new web', 'warn old old']);
  });

  test('so is one in a file that the same line switches on', async () => {
    const edits = { [LIST]: 'resources: [old.yaml, spare.yaml, web.yaml]\n' };
    expect(await judged({ ...BEFORE, 'apps/spare.yaml': faulty('spare') }, edits)).toEqual([
      'deny new spare',
      'warn old old',
    ]);
  });

  test('and one that a removed line causes', async () => {
    const before = { ...BEFORE, 'apps/web.yaml': deployment('web') };
    const found = await judged(before, { ...REPAIR, 'apps/web.yaml': deployment('web', { image: undefined }) });
    expect(found).toEqual([expect.stringMatching(/^deny new web/), 'warn old old']);
  });

  test('a second fault in the file of the old one is new', async () => {
    const edits = { ...REPAIR, 'apps/old.yaml': configMap('old', { size: 1, count: 2 }) };
    expect(await judged(BEFORE, edits)).toEqual(['deny new old', 'warn old old']);
  });

  test('a file that is renamed keeps its old fault', async () => {
    const before = { ...BEFORE, 'apps/web.yaml': faulty('web') };
    expect(await judged(before, { 'apps/web.yaml': null, 'apps/web.yml': faulty('web') })).toEqual([
      'warn old old',
      'warn old web',
    ]);
  });

  test('the next failure of the same build is old, unless the change causes it', async () => {
    const twice = { ...BEFORE, [LIST]: 'resources: [web.yml, gone.yaml]\n' };
    expect(await judged(twice, { [LIST]: 'resources: [web.yaml, gone.yaml]\n' })).toEqual([
      'warn old apps build-input-missing',
    ]);
    expect(await judged(BEFORE, { ...REPAIR, 'apps/old.yaml': null })).toEqual(['deny new apps build-input-missing']);
    expect(await judged(BEFORE, { 'apps/old.yaml': null })).toEqual(['deny new apps build-input-missing']);
  });

  test('the repair is found among many edits', async () => {
    const names = Array.from({ length: 40 }, (_, at) => `map-${at}`);
    const others = (data) => ({ 'clusters/prod/maps.yaml': names.map((name) => configMap(name, data)) });
    const edits = { ...REPAIR, ...others({ a: 'c' }), 'apps/web.yaml': faulty('web') };
    expect(await judged({ ...BEFORE, ...others({ a: 'b' }) }, edits)).toEqual(['deny new web', 'warn old old']);
  });
});

test.each([
  ['as Unix saves it', (text) => text],
  ['as Windows saves it', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
])('a syntax error on the line of an old fault, %s', async (_, saved) => {
  const text = flow('web', 'name: a') + '---\n' + flow('old', 'size: 1');
  const before = { [APPS_FILE]: kustomization('apps'), 'apps/all.yaml': saved(text.replace(/}\n$/, '\n')) };
  expect(await judged(before, { 'apps/all.yaml': saved(text) })).toEqual(['warn old old']);
  expect(await judged(before, { 'apps/all.yaml': saved(text.replace('name: a', 'size: 1')) })).toEqual([
    'deny new web',
    'warn old old',
  ]);
});

describe.each([
  ['its path', { path: './ap' }],
  ["its source's name", { sourceRef: { kind: 'GitRepository', name: 'flux-sytem' } }],
  ['a patch', { patches: [{ target: { kind: 'ConfigMap' }, patch: '- {op: remove, path: /spec/nothing}' }] }],
])('a Kustomization with a mistake in %s', (_, spec) => {
  const BEFORE = { [APPS_FILE]: kustomization('apps', spec), 'apps/old.yaml': faulty('old') };

  test('is repaired', async () => {
    expect(await judged(BEFORE, { [APPS_FILE]: kustomization('apps') })).toEqual(['warn old old']);
  });

  test('is repaired with a patch that breaks an object', async () => {
    const patches = [{ target: { kind: 'ConfigMap' }, patch: '- {op: add, path: /data/count, value: 2}' }];
    expect(await judged(BEFORE, { [APPS_FILE]: kustomization('apps', { patches }) })).toEqual([
      'deny new old',
      'warn old old',
    ]);
  });
});

test("a field that the repair of a JSON patch's path names is new", async () => {
  const patching = (path) => ({
    'apps/kustomization.yaml': `resources: [web.yaml]
patches:
  - target: { name: web }
    patch: |
      - op: add
        path: ${path}
        value: 1
`,
  });
  const files = { [APPS_FILE]: kustomization('apps'), 'apps/web.yaml': configMap('web', { a: 'b' }) };
  const before = { ...files, ...patching('/dta/size') };
  expect(await judged(before, patching('/data/size'))).toEqual(['warn old web']);
  expect(await judged(before, patching('/dta'))).toEqual([expect.stringMatching(/ new web field-not-in-schema/)]);
});

test('a parent hides the faults and the failures of its children', async () => {
  const before = {
    [APPS_FILE]: kustomization('apps', { path: './ap' }),
    'apps/all.yaml': ['web', 'absent', 'sound'].map((name) => kustomization(name)),
    'web/old.yaml': faulty('old'),
    'sound/map.yaml': configMap('sound'),
  };
  const repair = { [APPS_FILE]: kustomization('apps') };
  expect(await judged(before, repair)).toEqual(['warn old absent kustomization-path', 'warn old old']);
  expect(await judged(before, { ...repair, 'sound/map.yaml': null })).toEqual([
    'deny new sound kustomization-path',
    'warn old absent kustomization-path',
    'warn old old',
  ]);
});

test('removing a Kustomization that failed is no excuse for what still waits for it', async () => {
  const web = kustomization('web', { dependsOn: [{ name: 'absent' }] });
  const before = { [APPS_FILE]: [kustomization('absent'), web], 'web/map.yaml': configMap('web') };
  expect(await judged(before, { [APPS_FILE]: web })).toEqual([expect.stringMatching(/^warn new web depend/)]);
});

describe('a release that does not render', () => {
  const templates = (count) => ({
    'old.yaml': configMapOf(['size: 1'], 'old'),
    'web.yaml': configMapOf([`count: ${count}`], 'web'),
  });
  const ofChart = (count) => chart({ templates: templates(count), values: {} });
  const REQUIRED = '{{ required "give a count" .Values.count }}';
  const BEFORE = { ...ofChart(REQUIRED), [RELEASE_FILE]: releaseOf() };
  const giving = (count) => ({ [RELEASE_FILE]: releaseOf({ values: { count } }) });

  test('is repaired by a value', async () => {
    expect(await judged(BEFORE, giving('many'))).toEqual(['warn old old']);
  });

  test('is repaired by a value that the API server refuses', async () => {
    expect(await judged(BEFORE, giving(1))).toEqual(['deny new web', 'warn old old']);
  });

  test('is repaired in its template, well or badly', async () => {
    const before = { ...ofChart('{{ nothing }}'), ...giving(2) };
    expect(await judged(before, ofChart('{{ quote .Values.count }}'))).toEqual(['warn old old']);
    expect(await judged(before, ofChart('{{ .Values.count }}'))).toEqual(['deny new web', 'warn old old']);
  });

  test('is repaired by an edit of the chart that breaks another release', async () => {
    const releases = [releaseOf(), releaseOf({ targetNamespace: 'kube-system', values: { count: 'a' } }, 'other')];
    const only = (count) => chart({ templates: { 'web.yaml': templates(count)['web.yaml'] }, values: {} });
    const before = { ...only(REQUIRED), [RELEASE_FILE]: releases };
    expect(await judged(before, only('a{{ (.Values.count).size }}'))).toEqual(['deny new other render-failed']);
  });
});

describe('a variable that nothing defines', () => {
  const applier = (substitute) => ({ [APPS_FILE]: kustomization('apps', { postBuild: { substitute } }) });
  const BEFORE = {
    ...applier({ OTHER: 'a' }),
    'apps/all.yaml': [
      kustomization('web', { path: './${FOLDER}/app' }),
      configMap('map', { count: '${COUNT}', other: '${OTHER}' }),
    ],
    'web/app/old.yaml': faulty('old'),
  };

  test('is repaired', async () => {
    expect(await judged(BEFORE, applier({ OTHER: 'a', FOLDER: 'web', COUNT: 'many' }))).toEqual(['warn old old']);
  });

  test('is repaired by a value that the API server refuses', async () => {
    expect(await judged(BEFORE, applier({ OTHER: 'a', FOLDER: 'web', COUNT: '1' }))).toEqual([
      expect.stringMatching(/^deny new map/),
      'warn old old',
    ]);
  });
});

test('a chart that is out of reach on the base excuses nothing in another version', async () => {
  const remote = { chart: 'app', version: '0.9.0', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
  const before = {
    ...chart({ templates: { 'old.yaml': configMapOf(['size: 1'], 'old') }, values: {} }),
    'clusters/prod/charts.yaml': helmRepository({ url: 'https://charts.invalid' }),
    [RELEASE_FILE]: releaseOf({ chart: { spec: remote } }),
  };
  expect(await judged(before, { [RELEASE_FILE]: releaseOf() })).toEqual(['deny new old']);
});

test('a claim whose name was unknown is not taken to be deleted when it gets one', async () => {
  const applier = (postBuild) => ({ [APPS_FILE]: kustomization('apps', { postBuild }) });
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const before = {
    ...applier({ substituteFrom: [{ kind: 'Secret', name: 'outside', optional: true }] }),
    'apps/claim.yaml': object('v1', 'PersistentVolumeClaim', '${APP}', { spec }),
    'apps/map.yaml': configMap('map'),
  };
  expect(await judged(before, applier({ substitute: { APP: 'web' } }))).toEqual([]);
  expect(await judged(before, { 'apps/claim.yaml': null })).toEqual([expect.stringMatching(/change-deletes-data$/)]);
});

describe('a gap that goes is no repair', () => {
  test('where the change breaks a Kustomization that had an unknown variable', async () => {
    const before = {
      [APPS_FILE]: kustomization('apps', {
        postBuild: { substituteFrom: [{ kind: 'Secret', name: 'far', optional: false }] },
      }),
      'apps/kustomization.yaml': 'resources: [../base]\n',
      'base/kustomization.yaml': 'resources: [web.yaml]\n',
      'base/web.yaml': configMap('web', { host: 'a-${HOST}' }),
    };
    expect(await judged(before, { 'base/kustomization.yaml': '' })).toContain('deny new apps build-failed');
  });

  test('where the change removes a release whose chart is not at hand', async () => {
    const before = {
      [APPS_FILE]: kustomization('apps'),
      'apps/web.yaml': configMap('web', { to: 'mail-smtp.default.svc' }),
      'apps/mail.yaml': [source('mail'), release('mail')],
    };
    expect(await judged(before, { 'apps/mail.yaml': null })).toEqual(['warn new web reference-missing']);
  });
});
