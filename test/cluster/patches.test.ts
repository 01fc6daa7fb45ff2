import { readFileSync } from 'node:fs';
import { setImmediate as yieldToRunner } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { replaceMarkedScalars } from '../../src/syntax/marked-scalars.js';
import { readPatch } from '../../src/syntax/patch/read-patch.js';
import { postRender } from '../support/kustomize.js';
import { patchEntries } from '../support/patch-generators.js';
import { PATCH_CASES, patchFindings, release, RENDERED, WEB, WEB_HEADER } from '../support/patch-review.js';

const isDenied = (object) => patchFindings(object).some(({ severity }) => severity === 'deny');

describe('the recorded verdicts', () => {
  const unpatched = postRender(RENDERED, {}).output;

  test.each(PATCH_CASES)('$id is $verdict', ({ patch, target, verdict }) => {
    const { ok, output } = postRender(RENDERED, { patches: [{ patch, target }] });
    const observed = ok ? (output === unpatched ? 'no-op' : 'applies') : 'fails';
    expect(observed).toBe(verdict === 'invalid' || verdict === 'chart-dependent' ? 'fails' : verdict);
  });
});

const seed = Number(process.env.PATCH_SEED ?? 1);
const numRuns = Number(process.env.PATCH_RUNS ?? 600);

// What kustomize says of an entry that no chart could save.
const HOPELESS =
  /trouble configuring|invalid Kustomization|must specify|Unexpected kind|failed to decode|Multiple Strategic|parsing regexp|unable to parse req|found '/;

/** The corners in which fluxgate cannot tell, and at most warns. */
function isUndecided({ patch, target }) {
  const { problems, documents } = readPatch(patch);
  const repeatsKey = patchFindings(release({ patches: [{ patch }] })).some(
    ({ rule }) => rule === 'patch-duplicate-key',
  );
  const repeatsGroupName = (target?.name?.match(/<a>/g)?.length ?? 0) > 1;
  return (
    repeatsKey ||
    repeatsGroupName ||
    problems[0]?.cause === 'unknown' ||
    documents.some(({ unread }) => unread !== undefined)
  );
}

test(
  `kustomize agrees on ${numRuns} generated entries, seed ${seed}`,
  { timeout: 60_000 + numRuns * 1000 },
  async () => {
    const seen = { denied: 0, built: 0 };
    await fc.assert(
      fc.asyncProperty(patchEntries, async (entry) => {
        await yieldToRunner();
        const { ok, error } = postRender(RENDERED, { patches: [entry] });
        const denied = isDenied(release({ patches: [entry] }));
        if (ok) expect(denied, 'kustomize builds it').toBe(false);
        else if (HOPELESS.test(error) && !isUndecided(entry)) expect(denied, error).toBe(true);
        seen.denied += Number(denied);
        seen.built += Number(ok);
      }),
      { seed, numRuns },
    );
    expect(Math.min(seen.denied, seen.built)).toBeGreaterThan(numRuns / 10);
  },
);

const remove = { op: 'remove', path: '/spec/replicas' };
const web = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' } };

const CLASS_NAMES = [
  '\\pl+',
  '[\\pp]',
  '\\p{^greek}',
  '\\p{lowercase letter}',
  '\\p{ascii}',
  '\\pq',
  '\\p{Gree}',
  '\\pl(',
];

test.each([
  ...['web[', '(web', 'a)|(b', '*', 'registry.example.com/web'].map((name) => ({ images: [{ name, newTag: '2' }] })),
  { patchesJson6902: [{ patch: [remove], target: WEB }] },
  { patchesJson6902: [{ patch: [remove], target: { kind: 'Deployment' } }] },
  { patchesJson6902: [{ patch: [], target: WEB }] },
  { patchesJson6902: [{ patch: [{ op: 'move', path: '/a' }], target: WEB }] },
  ...[web, { ...web, metadata: {} }, [remove], 'scale.yaml', WEB_HEADER].map((patch) => ({
    patchesStrategicMerge: [patch],
  })),
  { patchesStrategicMerge: [{}, web] },
  { patchesStrategicMerge: [{}] },
  ...CLASS_NAMES.map((name) => ({ patches: [{ patch: JSON.stringify([remove]), target: { ...WEB, name } }] })),
  { images: [{ name: '\\pl+', newTag: '2' }] },
  {
    patches: [
      {
        patch: `null\n---\nkind: AList\nkind: AList\nitems: [${[web, web].map((item) => JSON.stringify(item))}]`,
        target: WEB,
      },
    ],
  },
])('denies %j exactly if kustomize fails', (section) => {
  // Flux writes the objects of the two older lists as JSON.
  const { ok } = postRender(RENDERED, {
    images: section.images,
    patches: section.patches,
    patchesJson6902: section.patchesJson6902?.map(({ patch, target }) => ({ patch: JSON.stringify(patch), target })),
    patchesStrategicMerge: section.patchesStrategicMerge?.map((patch) => JSON.stringify(patch)),
  });
  expect(isDenied(release(section, 'v2beta1'))).toBe(!ok);
});

test.each([
  '1.10',
  '1e3',
  'yes',
  'n',
  'null',
  '~',
  '0644',
  '0x1F',
  '1_000',
  '2024-01-02',
  '1:30',
  '.inf',
  '1.2.3',
  'a: b\n- c #"\'\\',
  'é😀',
])('a marked scalar set to %j is that string after kustomize', (tag) => {
  const marker = '# {"$imagepolicy": "shop:web:tag"}';
  const patches = [
    `- op: add\n  path: /spec/added\n  value: v1 ${marker}`,
    `${WEB_HEADER}spec:\n  merged: 'v1' ${marker}\n  template:\n    metadata:\n      annotations:\n        checksum/config: v1 ${marker}`,
  ].map((patch) => ({ patch: replaceMarkedScalars(patch, new Map([['shop:web:tag', tag]])), target: WEB }));

  const { output, error } = postRender(RENDERED, { patches });
  expect(error).toBe('');
  const objects = parseAllDocuments(output, { version: '1.1' }).map((document) => document.toJS());
  const { spec } = objects.find(({ kind }) => kind === 'Deployment');
  expect([spec.added, spec.merged, spec.template.metadata.annotations['checksum/config']]).toEqual([tag, tag, tag]);
});

test("a custom resource's template may hold annotations as a list", () => {
  const { patches } = parse(readFileSync('test/cases/findings/custom-resource-template.yaml', 'utf8')).spec;
  const template = { metadata: { annotations: [{ name: 'a', value: 'b' }] } };
  const thing = { apiVersion: 'x.example/v1', kind: 'Thing', metadata: { name: 'thing' }, spec: { template } };
  const { output } = postRender(JSON.stringify(thing), { patches });
  expect(parse(output).spec.template.metadata.annotations).toEqual([{ name: 'a', value: 'c' }]);
  expect(patchFindings(release({ patches }))).toEqual([]);
});
