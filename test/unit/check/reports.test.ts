import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkTexts } from '../../support/check.js';

const read = (name) => readFileSync(`test/cases/reports/${name}`, 'utf8');

describe.each(JSON.parse(read('index.json')))('$slug', ({ slug, kind, field, expect: severity }) => {
  test('the mistake gives its finding, and no denial beyond it', async () => {
    const { findings } = await checkTexts(read(`${slug}.bad.yaml`));
    expect(findings).toContainEqual(expect.objectContaining({ kind, field, severity }));
    expect(findings.filter((finding) => finding.severity === 'deny' && finding.field !== field)).toEqual([]);
    if (severity === 'warn') expect(findings.map((finding) => finding.severity)).not.toContain('deny');
  });

  test('its twin gives none', async () => {
    const { findings, summary } = await checkTexts(read(`${slug}.good.yaml`));
    expect(findings).toEqual([]);
    expect(summary.objects).toBeGreaterThan(0);
  });
});
