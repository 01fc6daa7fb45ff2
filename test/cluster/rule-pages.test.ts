import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { builtInRules } from '../../src/engine/rules.js';
import { checkRepository } from '../support/repository.js';
import { filesUnder } from '../support/rule-page.js';

// A page's examples are the files of a repository whose entry is clusters/prod.
describe.each(builtInRules.filter(({ needs }) => needs === 'build'))('$id', ({ id }) => {
  const read = () => readFileSync(`docs/rules/${id}.md`, 'utf8');

  test('has a page and a test', () => {
    expect(read()).toMatch(new RegExp(`^# ${id}\n\n[^#]`));
    expect(existsSync(`test/cluster/rules/${id}.test.ts`)).toBe(true);
  });

  test('its wrong example gives its finding', async () => {
    const { findings } = await checkRepository(filesUnder('Wrong', read()));
    expect(findings.map(({ rule }) => rule)).toContain(id);
  });

  test('its right example is built and gives none', async () => {
    const { findings, summary } = await checkRepository(filesUnder('Right', read()));
    expect(findings).toEqual([]);
    expect(summary.objects).toBeGreaterThan(0);
  });
});
