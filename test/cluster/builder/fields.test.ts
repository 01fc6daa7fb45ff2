import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { isObject } from '../../../src/syntax/json.js';
import { specFieldsOf, specWith } from '../../support/crd-fields.js';
import { ROOT } from '../../support/programs.js';
import { buildRepository } from '../../support/repository.js';
import * as helmRelease from './fields/helm-release.js';
import * as kustomization from './fields/kustomization.js';
import * as sources from './fields/sources.js';

// Each field of Flux's kinds is followed, changes nothing that is built, or makes its object unchecked. A table has a
// `subject`, a `scene` in which that object is used, what to `start` for the scene if anything, and the `fields`.

const isAtOrBelow = (field, path) => `${field}.`.startsWith(`${path}.`);

function merged(base, added) {
  if (!isObject(base) || !isObject(added)) return added;
  const entries = Object.entries(added).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(entries) };
}

function wordsOfCode(files) {
  const source = files.map((file) => readFileSync(join(ROOT, 'src', file), 'utf8')).join('\n');
  return new Set(source.replace(/\/\*[^]*?\*\/|(?:^|\s)\/\/.*/g, '').match(/\w+/g));
}

describe.each(Object.entries({ ...kustomization, ...helmRelease, ...sources }))('%s', (kind, table) => {
  const { subject, scene, start, fields, newer = [] } = table;
  // `newer` lists those of a later Flux than the CRDs at hand.
  const known = [...specFieldsOf(kind), ...newer];
  const paths = Object.keys(fields).sort((a, b) => b.length - a.length);
  const rowOf = (field) => paths.find((path) => isAtOrBelow(field, path));
  const rowsThat = (holds) => Object.entries(fields).filter(([, row]) => holds(row));
  const setting = (path, value) => specWith(kind, path, value, (field) => rowOf(field) === path);

  async function buildWith(spec) {
    const { files, flags } = scene(merged(subject, { spec }), server);
    const build = await buildRepository(files, { fluxVersion: '2.9', ...flags });
    // The root only applies the subject and its user.
    const makers = [...build.kustomizations.slice(1), ...build.releases];
    const objects = makers.flatMap((maker) => maker.objects.map(({ value }) => value));
    return { objects, states: makers.map(({ state }) => state), unchecked: build.unchecked };
  }

  let server, plain;
  beforeAll(async () => {
    server = await start?.();
  });
  beforeEach(async () => {
    plain ??= await buildWith({});
  });
  afterAll(() => server?.stop());

  test('has a scene that builds something', () => {
    expect(plain.objects).not.toEqual([]);
    expect(plain.unchecked).toEqual([]);
  });

  test('has a row for every field', () => {
    expect(known.filter((field) => !rowOf(field))).toEqual([]);
  });

  test('has a field for every row', () => {
    expect(paths.filter((path) => !known.some((field) => rowOf(field) === path))).toEqual([]);
  });

  test.for(rowsThat(({ is }) => is === 'followed'))('%s is followed', async ([path, { files, isWhole, spec }]) => {
    const covered = isWhole ? [path] : known.filter((field) => rowOf(field) === path);
    const words = wordsOfCode(files);
    const keysOf = (field) => field.split('.').slice(path.split('.').length - 1);
    expect(covered.filter((field) => !keysOf(field).every((key) => words.has(key)))).toEqual([]);
    if (spec) expect((await buildWith(spec)).objects).not.toEqual(plain.objects);
  });

  test.for(rowsThat(({ is }) => is === 'inert'))('%s changes nothing', async ([path, { reason, value }]) => {
    const spec = setting(path, value);
    expect(merged(subject.spec, spec)).not.toEqual(subject.spec);
    expect(await buildWith(spec), reason).toEqual(plain);
  });

  test.for(rowsThat(({ is }) => is === 'unchecked'))('%s is unchecked', async ([path, { reason, value }]) => {
    expect((await buildWith(setting(path, value))).unchecked).toMatchObject([
      { reason: expect.stringMatching(reason) },
    ]);
  });
});
