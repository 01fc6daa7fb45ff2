import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkTexts } from '../../support/check.js';
import { patchEntries } from '../../support/patch-generators.js';
import { kustomization, PATCH_CASES, patched, patchFindings, release } from '../../support/patch-review.js';

const severitiesOf = ({ patch, target }) =>
  patchFindings(patched(patch, target ?? null)).map(({ severity }) => severity);
const mayBeDenied = ({ verdict, contrived, selectsNothing }) => verdict === 'invalid' || contrived || selectsNothing;
// Whether a chart sets the release's namespace on its objects cannot be told from the entry.
const showsWhy = ({ id, verdict }) => verdict === 'no-op' && id !== 'target-namespace-of-release';

test.each(PATCH_CASES.filter(({ verdict }) => verdict === 'invalid'))('denies $id', (entry) => {
  expect(severitiesOf(entry)).toContain('deny');
});

test.each(PATCH_CASES.filter((entry) => !mayBeDenied(entry)))('admits $id', (entry) => {
  expect(severitiesOf(entry)).not.toContain('deny');
});

test.each(PATCH_CASES.filter((entry) => entry.contrived || showsWhy(entry)))('has a finding for $id', (entry) => {
  expect(severitiesOf(entry)).not.toEqual([]);
});

const reportFile = (name) => readFileSync(`test/cases/reports/${name}`, 'utf8');
const reports = JSON.parse(reportFile('index.json')).filter(({ slug }) =>
  /^(patch-|postrenderer-|marker-inside)/.test(slug),
);

test.each(reports)(
  '$slug gives its one finding, and its twin none',
  async ({ slug, kind, field, expect: severity }) => {
    expect((await checkTexts(reportFile(`${slug}.bad.yaml`))).findings).toMatchObject([
      { rule: slug, kind, field, severity },
    ]);
    expect((await checkTexts(reportFile(`${slug}.good.yaml`))).findings).toEqual([]);
  },
);

test('a damaged patch gets one-line findings, and is never denied when it is already stored', () => {
  fc.assert(
    fc.property(patchEntries, (entry) => {
      const object = release({ patches: [entry] });
      for (const { severity, message } of patchFindings(object, { oldObject: object })) {
        expect(severity).toBe('warn');
        expect(message).toMatch(/^.{1,400}$/);
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('no rule throws, whatever the types in the object', () => {
  const keys = ['patch', 'target', 'name', 'kind', 'labelSelector', 'op', 'path', 'newTag', 'metadata'];
  const { item } = fc.letrec((tie) => ({
    item: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.array(tie('item'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys), tie('item')),
    ),
  }));
  fc.assert(
    fc.property(fc.oneof(item, fc.array(item)), fc.boolean(), (list, fromFile) => {
      const section = { patches: list, images: list, patchesJson6902: list, patchesStrategicMerge: list };
      const oldObject = { status: { inventory: { entries: list } } };
      expect(() => patchFindings(release(section, 'v2beta1'), { fromFile, oldObject })).not.toThrow();
      expect(() =>
        patchFindings(kustomization({ ...section, namePrefix: 'a' }, 'v1beta2'), { fromFile }),
      ).not.toThrow();
    }),
    { seed: 1, numRuns: 1000 },
  );
});
