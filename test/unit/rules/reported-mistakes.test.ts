import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkTexts } from '../../support/check.js';

const read = (name) => readFileSync(`test/cases/reports/${name}`, 'utf8');
const reports = JSON.parse(read('index.json')).filter(({ slug }) => !/^(patch|postrenderer|marker)-/.test(slug));

describe.each(reports)('$slug', ({ slug, kind, field, expect: severity }) => {
  test('the mistake gives its finding, and no other rule fires', async () => {
    const { findings } = await checkTexts(read(`${slug}.bad.yaml`));
    expect(findings).toContainEqual(expect.objectContaining({ kind, field, severity }));
    expect(new Set(findings.map(({ rule }) => rule)).size).toBe(1);
  });

  test('its twin gives none', async () => {
    expect((await checkTexts(read(`${slug}.good.yaml`))).findings).toEqual([]);
  });
});
