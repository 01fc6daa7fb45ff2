import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { builtInRules } from '../../src/engine/rules.js';
import { judgeBuild } from '../../src/engine/judge-repository.js';
import { isObject } from '../../src/syntax/json.js';
import { changed } from '../support/changes.js';
import { damaged } from '../support/damaged.js';
import { buildRepository, checkRepository } from '../support/repository.js';
import { filesUnder, givenFiles } from '../support/rule-page.js';

const FLAGS = { kubeVersion: '1.34' };
// It is silent offline. Its examples fetch nothing.
const FLAGS_OF = { 'change-unchecked': { offline: false } };

// A page's examples are the files of a repository whose entry is clusters/prod. For a rule on changes, what is given
// is committed first.
describe.each(builtInRules.filter(({ needs }) => needs === 'build' || needs === 'change'))('$id', ({ id, needs }) => {
  const filesOf = (heading) => ({ ...givenFiles(read()), ...filesUnder(heading, read()) });
  const check = async (heading) =>
    needs === 'build'
      ? checkRepository(filesOf(heading), FLAGS)
      : checkRepository(await changed(givenFiles(read()), filesOf(heading)), {
          ...FLAGS,
          ...FLAGS_OF[id],
          base: 'HEAD',
        });
  const read = () => readFileSync(`docs/rules/${id}.md`, 'utf8');

  test('has a page and a test', () => {
    expect(read()).toMatch(new RegExp(`^# ${id}\n\n[^#]`));
    expect(existsSync(`test/cluster/rules/${id}.test.ts`)).toBe(true);
  });

  test('its wrong example gives its finding', async () => {
    const { findings } = await check('Wrong');
    expect(findings.map(({ rule }) => rule)).toContain(id);
  });

  if (needs === 'build') {
    test('no rule throws on that example with a field of a wrong type', async () => {
      const build = await buildRepository(filesOf('Wrong'), FLAGS);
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
  }

  test('its right example is built and gives none', async () => {
    const { findings, summary } = await check('Right');
    expect(findings).toEqual([]);
    expect(summary.objects).toBeGreaterThan(0);
  });
});
