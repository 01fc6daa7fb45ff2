import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { builtInRules } from '../../src/engine/rules.js';
import { filesUnder } from '../support/rule-page.js';
import { checkTexts } from '../support/check.js';

const ids = builtInRules.map(({ id }) => id);

test('ids are unique, and every page is a rule', () => {
  const pages = readdirSync('docs/rules').map((name) => name.replace(/\.md$/, ''));
  expect(pages.sort()).toEqual(ids.toSorted());
});

// `npx vitest run --project unit rule-pages --update` writes the tables again.
test('docs/rules.md lists every rule as it is', async () => {
  const table = (needs) => {
    const rules = builtInRules
      .filter((rule) => needs.includes(rule.needs))
      .sort((one, other) => (one.id < other.id ? -1 : 1));
    const rows = rules.map(({ id, severity, summary }) => `| [${id}](rules/${id}.md) | ${severity} | ${summary} |\n`);
    return `| Rule | Default | Finds |\n|---|---|---|\n${rows.join('')}`;
  };
  const tables = [[undefined], ['related'], ['data', 'manifest', 'file', 'ignore'], ['build'], ['change']].map(table);
  const page = readFileSync('docs/rules.md', 'utf8').replace(/^(\|.*\n)+/gm, () => tables.shift());
  expect(tables).toEqual([]);
  const options = { ...(await resolveConfig(import.meta.url)), parser: 'markdown' };
  await expect(await format(page, options)).toMatchFileSnapshot('../../docs/rules.md');
});

// test/cluster/rule-pages.test.ts has the rules on builds and changes, which need kustomize.
describe.each(builtInRules.filter(({ needs }) => needs !== 'build' && needs !== 'change'))('$id', (rule) => {
  const read = () => readFileSync(`docs/rules/${rule.id}.md`, 'utf8');
  const policy = {
    ...defaultPolicy,
    levelOf: ({ id, severity }) => (id === rule.id && severity === 'off' ? 'warn' : severity),
  };

  test('has a page and a test', () => {
    expect(read()).toMatch(new RegExp(`^# ${rule.id}\n\n[^#]`));
    expect(existsSync(`test/unit/rules/${rule.id}.test.ts`)).toBe(true);
  });

  test('its wrong example gives its finding', async () => {
    const { findings } = await checkTexts(filesUnder('Wrong', read()), policy);
    expect(findings.map((finding) => finding.rule)).toContain(rule.id);
  });

  test('its right example is checked and gives none', async () => {
    const { findings, summary } = await checkTexts(filesUnder('Right', read()), policy);
    expect(findings).toEqual([]);
    expect(summary.files).toBeGreaterThan(0);
  });
});
