import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { changed } from '../../support/changes.js';
import {
  chart,
  configMapOf,
  hookOf,
  RELEASE_FILE,
  releaseOf,
  rendered,
  verdictOn,
  withRelease,
} from '../../support/charts.js';
import { folderWith, runFluxgate } from '../../support/check.js';
import { program } from '../../support/programs.js';
import { applying, CACHE_DIR, checkRepository, ENTRY, repositoryWith } from '../../support/repository.js';

const printing = (...lines) => ({ templates: { 'map.yaml': configMapOf(lines) } });
const withSchema = (schema, values = {}) => ({ ...printing('a: b'), values, files: { 'values.schema.json': schema } });
const FOLDERS = new Map(['helm3.14', 'helm3', 'helm'].map((name) => [name, dirname(program(name))]));
const using = (name) => vi.stubEnv('PATH', FOLDERS.get(name) + delimiter + process.env.PATH);
const remarksOn = async (files, flags) =>
  (await checkRepository(files, flags)).unchecked.filter(({ kind }) => kind === 'Program').map(({ reason }) => reason);
const one = (pattern) => [expect.stringMatching(pattern)];
const IN_DOUBT = /^(?:warn|unchecked) .*the Helm inside Flux may render it otherwise/;

afterEach(() => vi.unstubAllEnvs());

describe.each([
  ['helm3.14', '2.3'],
  ['helm3', '2.7'],
  ['helm', '2.9'],
])('%s, for Flux %s', (name, fluxVersion) => {
  beforeEach(() => void using(name));
  const flags = { fluxVersion, kubeVersion: '1.30' };

  test('renders, and has nothing to remark', async () => {
    const lines = ['policy/v1beta1', 'apps/v1/Deployment'].map(
      (api, at) => `a${at}: "{{ .Capabilities.APIVersions.Has "${api}" }}"`,
    );
    const unlisted = 'apiVersion: example.com/v1\nkind: Thing\nmetadata: { name: thing }';
    const ofChart = printing(
      ...lines,
      'b: "{{ len (lookup "v1" "Secret" "a" "b") }} {{ .Capabilities.KubeVersion.Minor }}"',
    );
    const files = withRelease(
      {},
      { templates: { ...ofChart.templates, 'thing.yaml': unlisted, 'hook.yaml': hookOf('hook') } },
    );
    const objects = await rendered(files, flags);
    expect(objects.map(({ metadata }) => metadata.name).sort()).toEqual(['basket', 'hook', 'thing']);
    expect(objects).toContainEqual(expect.objectContaining({ data: { a0: 'false', a1: 'true', b: '0 30' } }));
    expect(await remarksOn(files, flags)).toEqual([]);
  });

  const STRICT = { additionalProperties: false, properties: { tag: { type: 'string' }, 'a.b': { type: 'string' } } };
  const CHOICE = { properties: { a: { oneOf: [{ type: 'string' }, { type: 'object', required: ['b'] }] } } };
  test.each([
    [{}, printing('a: {{ required "give a host" .Values.host }}'), /^deny render-failed: .*give a host/],
    [{ values: { image: null } }, {}, /^deny render-failed: .*nil pointer/],
    [{}, printing('a: {{ nope }}'), /^deny render-failed: .*"nope" not defined/],
    [{ releaseName: 'A_' }, {}, /^deny .*release ?name/i],
    [
      {},
      { files: { 'charts/db/Chart.yaml': 'apiVersion: v2\nname: db' } },
      /^deny chart-invalid: .*version is required/,
    ],
    [{ values: { tga: 'a' } }, withSchema(STRICT), /^deny values-schema: .*has no tga; write tag @ tga: a$/],
    [
      { values: { tag: 1 } },
      withSchema(STRICT),
      /^deny values-schema: .*tag: got number, want string; quote it @ tag: 1$/,
    ],
    [{ values: { 'a.b': 1 } }, withSchema(STRICT), /^deny values-schema: .* @ a.b: 1$/],
    [{ values: { a: {} } }, withSchema(CHOICE), /^deny values-schema: .*requires a.b; set it/],
  ])('denies %j in %j', async (spec, ofChart, verdict) => {
    const found = await verdictOn(withRelease(spec, ofChart), flags);
    expect(found.filter((line) => line.startsWith('deny'))).toEqual(one(verdict));
  });

  test('leaves the schema aside where the release says so', async () => {
    const spec = { values: { tag: 1 }, install: { disableSchemaValidation: true } };
    expect(await rendered(withRelease(spec, withSchema(STRICT)), flags)).toHaveLength(1);
  });
});

describe.each([
  ['helm3', '2.9', 'helm', /Helm 3, and Flux 2.9 has Helm 4/],
  ['helm', '2.7', 'helm3', /Helm 4, and Flux 2.7 has Helm 3/],
])('%s, though Flux %s has %s', (name, fluxVersion, inFlux, remark) => {
  const flags = { fluxVersion };

  test('is said once, for a change too', async () => {
    using(name);
    const releases = (values) => ({ [RELEASE_FILE]: ['a', 'b'].map((release) => releaseOf({ values }, release)) });
    const root = await changed({ ...chart(), ...releases({}) }, releases({ replicaCount: 2 }));
    expect(await remarksOn(root, flags)).toEqual(one(remark));
    expect(await remarksOn(root, { ...flags, base: 'HEAD' })).toEqual(one(remark));
  });

  test('ends a text as that would', async () => {
    const templates = {
      'a.yaml': configMapOf(['t: |', '  a'], 'a'),
      'b.yaml': configMapOf(['t: |', '  b {{- "" -}}'], 'b'),
      'c.yaml': configMapOf(['t: |', '  c'], 'c'),
    };
    const texts = async () => (await rendered(withRelease({}, { templates }), flags)).map(({ data }) => data.t);
    using(inFlux);
    const wanted = await texts();
    using(name);
    expect(await texts()).toEqual(wanted);
  });

  // Helm 4 drops a default that is null. Each of these fails under one Helm only.
  const isKept = name === 'helm3';
  const differs = `{{ if ${isKept ? '' : 'not'} (hasKey .Values.map "a") }}`;
  const values = { map: { a: null, b: 1 } };
  const ofMap = isKept ? { properties: { a: { type: 'string' } } } : { required: ['a'] };
  test.each([
    ['a null in a template', { ...printing(`a: b${differs}{{ fail "no" }}{{ end }}`), values }],
    ['a null in an object', { ...printing(`a: ${differs}[]{{ else }}b{{ end }}`), values }],
    ['a null in the schema', withSchema({ properties: { map: ofMap } }, values)],
    [
      "Helm's version",
      printing(`a: b{{ if hasPrefix "v${isKept ? 3 : 4}" .Capabilities.HelmVersion.Version }}{{ fail "no" }}{{ end }}`),
    ],
  ])('%s is a doubt', async (_, ofChart) => {
    using(inFlux);
    expect(await verdictOn(withRelease({}, ofChart), flags)).toEqual([]);
    using(name);
    expect(await verdictOn(withRelease({}, ofChart), flags)).toEqual(one(IN_DOUBT));
  });

  test.each([
    [{ ...printing('a: {{ required "give a host" .Values.host }}'), values }],
    [{ ...printing('a: []'), values }],
    [withSchema({ required: ['host'] }, values)],
  ])('a fault that rests on no null is still denied: %j', async (ofChart) => {
    using(name);
    expect(await verdictOn(withRelease({}, ofChart), flags)).toEqual(one(/^deny /));
  });

  test('a function that only Helm 4 has is no denial, and no silent pass', async () => {
    using(name);
    const verdict = await verdictOn(withRelease({}, printing('a: {{ mustToYaml "a" }}')), flags);
    expect(verdict).toEqual(one(/^(?:warn|unchecked) .*mustToYaml/));
  });
});

test.each([
  ['helm3.14', '2.9', { properties: { a: { format: 'ipv4' } } }],
  ['helm', '2.6', { properties: { a: true }, dependentRequired: { a: ['b'] } }],
])('a keyword that %s and the Helm of Flux %s read otherwise is a doubt', async (name, fluxVersion, schema) => {
  using(name);
  expect(await verdictOn(withRelease({}, withSchema(schema, { a: 'x' })), { fluxVersion })).toEqual(one(IN_DOUBT));
});

test.each([
  ['no helm', undefined, 1, /needs helm on PATH; install it/],
  ['one that is too old', 'echo v3.9.0', 1, /needs helm 3.14 or later/],
  ['one that is broken', 'exit 1', 2, /cannot tell its version/],
])('with %s, the rest is still checked', (_, script, status, reason) => {
  const bin = folderWith({});
  if (script) writeFileSync(join(bin, 'helm'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const others = process.env.PATH.split(delimiter).filter((folder) => !existsSync(join(folder, 'helm')));
  const cwd = repositoryWith(withRelease({}, {}, applying('billing', './absent')));
  const env = { ...process.env, PATH: [bin, ...others].join(delimiter) };
  const ran = runFluxgate(['check', '--build', ENTRY, '--output=json', `--cache-dir=${CACHE_DIR}`], { cwd, env });
  const { findings, unchecked } = JSON.parse(ran.stdout);
  expect(findings).toMatchObject([{ rule: 'kustomization-path', severity: 'deny' }]);
  expect(unchecked).toContainEqual(expect.objectContaining({ name: 'basket', reason: expect.stringMatching(reason) }));
  expect(ran.status).toBe(status);
});
