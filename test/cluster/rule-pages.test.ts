import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { builtInRules } from '../../src/engine/rules.js';
import { judgeBuild } from '../../src/engine/run-rules.js';
import { isObject } from '../../src/syntax/json.js';
import { damaged } from '../support/damaged.js';
import { buildRepository, checkRepository } from '../support/repository.js';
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

  test('no rule throws on that example with a field of a wrong type', async () => {
    const build = await buildRepository(filesUnder('Wrong', read()));
    const verdicts = [judgeBuild(build, defaultPolicy)];
    for (const [position, object] of build.objects.entries()) {
      for (const value of [...damaged(object.value)].filter(isObject)) {
        verdicts.push(
          judgeBuild({ ...build, objects: build.objects.with(position, { ...object, value }) }, defaultPolicy),
        );
      }
    }
    expect(verdicts.flatMap(({ failures }) => failures)).toEqual([]);
    expect(verdicts.flatMap(({ findings }) => findings.map(({ rule }) => rule))).toContain(id);
  });

  test('its right example is built and gives none', async () => {
    const { findings, summary } = await checkRepository(filesUnder('Right', read()));
    expect(findings).toEqual([]);
    expect(summary.objects).toBeGreaterThan(0);
  });
});
