import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { changed, diffIn, runDiff, verdictOnChange } from '../../support/changes.js';
import { chart, configMapOf, RELEASE_FILE, releaseOf, withRelease } from '../../support/charts.js';
import { folderWith } from '../../support/check.js';
import { program } from '../../support/programs.js';
import { ENTRY } from '../../support/repository.js';

// With a base, a release that the base has is rendered as an upgrade.

const MAP = configMapOf(['size: {{ .Values.size | quote }}']);
const failing = (condition) => ({
  templates: { 'map.yaml': `{{ if ${condition} }}{{ fail "not now" }}{{ end }}\n${MAP}` },
  values: { size: 1 },
});
const ON_UPGRADE = failing('.Release.IsUpgrade');
const BIGGER = { values: { size: 2 } };
const edited = (spec) => ({ [RELEASE_FILE]: releaseOf(spec) });
const DENIED = [expect.stringMatching(/^deny render-failed: on an upgrade, .*not now/)];

test.each([
  ['fails for the new value', failing('and .Release.IsUpgrade (gt (int .Values.size) 1)'), BIGGER, DENIED],
  ['fails on any upgrade', ON_UPGRADE, BIGGER, DENIED],
  ['fails unless it is an install', failing('not .Release.IsInstall'), BIGGER, DENIED],
  ['would fail, but is not upgraded', ON_UPGRADE, { interval: '2h' }, []],
  ['would fail, but is suspended', ON_UPGRADE, { ...BIGGER, suspend: true }, []],
  ['would fail only on an install', failing('and .Release.IsInstall (gt (int .Values.size) 1)'), BIGGER, []],
  [
    'fails only because lookup finds nothing',
    failing('and .Release.IsUpgrade (not (lookup "v1" "Secret" "default" "password"))'),
    BIGGER,
    [expect.stringMatching(/^unchecked basket: it is rendered as an install, since .*lookup/)],
  ],
])('a chart that %s', async (_, ofChart, spec, verdict) => {
  expect(await verdictOnChange(withRelease({}, ofChart), edited(spec))).toEqual(verdict);
});

test.each([
  ['is new', { [RELEASE_FILE]: [releaseOf(), releaseOf({}, 'other')] }],
  ['gets another name', edited({ releaseName: 'other' })],
])('a release that %s is installed', async (_, edits) => {
  const renderFailures = async (ofChart) =>
    (await verdictOnChange(withRelease({}, ofChart), edits)).filter((line) => line.startsWith('deny render-failed'));
  expect(await renderFailures(ON_UPGRADE)).toEqual([]);
  expect(await renderFailures(failing('and .Release.IsInstall (eq .Release.Name "other")'))).toHaveLength(1);
});

test('a fault behind a lookup that finds nothing is still denied', async () => {
  const { templates } = failing('and .Release.IsUpgrade (not (lookup "v1" "Secret" "default" "password"))');
  const other = '{{ if gt (int .Values.size) 1 }}{{ fail "too big" }}{{ end }}';
  const files = withRelease({}, { templates: { 'a.yaml': other, ...templates, 'z.yaml': other }, values: { size: 1 } });
  expect(await verdictOnChange(files, edited(BIGGER))).toEqual([expect.stringMatching(/^deny .*too big/)]);
});

test.each([
  ['install', [expect.stringMatching(/^deny values-schema: on an upgrade, /)]],
  ['upgrade', []],
])('with disableSchemaValidation under %s', async (action, verdict) => {
  const spec = { [action]: { disableSchemaValidation: true } };
  const ofChart = { ...failing('false'), files: { 'values.schema.json': { properties: { size: { maximum: 1 } } } } };
  expect(await verdictOnChange(withRelease(spec, ofChart), edited({ ...spec, ...BIGGER }))).toEqual(verdict);
});

test('a Job that is named after the revision is another Job', async () => {
  const job = (name) =>
    `apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: ${name}\nspec:\n  template:\n    spec:\n      restartPolicy: Never\n` +
    `      containers: [{ name: a, image: "a:{{ .Values.size }}" }]\n`;
  const verdictFor = (name) =>
    verdictOnChange(withRelease({}, { templates: { 'job.yaml': job(name) }, values: { size: 1 } }), edited(BIGGER));
  expect(await verdictFor('migrate')).toEqual([expect.stringMatching(/^deny change-immutable/)]);
  expect(await verdictFor('migrate-{{ .Release.Revision }}')).toEqual([
    expect.stringMatching(/^warn change-immutable/),
  ]);
});

const SHOWING = {
  templates: {
    'map.yaml': MAP,
    'later.yaml': `{{ if .Release.IsUpgrade }}\n${MAP.replace('name: ', 'name: later-')}{{ end }}`,
  },
  values: { size: 1 },
};

test('diff shows the change in what only an upgrade prints', async () => {
  const { objects } = await diffIn(await changed(withRelease({}, SHOWING), edited(BIGGER)));
  expect(objects).toContainEqual(expect.objectContaining({ name: 'later-basket', change: 'changed' }));
});

test('each side costs one run of helm', async () => {
  const bin = folderWith({});
  const log = join(bin, 'log');
  writeFileSync(join(bin, 'helm'), `#!/bin/sh\necho "$1" >> ${log}\nexec ${program('helm')} "$@"\n`, { mode: 0o755 });
  const root = await changed({ ...chart(SHOWING), ...edited({}) }, edited(BIGGER));
  await runDiff(root, [ENTRY, '--base=HEAD', `--cache-dir=${folderWith({})}`], {
    PATH: bin + delimiter + process.env.PATH,
  });
  expect(readFileSync(log, 'utf8')).toBe('version\ntemplate\ntemplate\n');
});
