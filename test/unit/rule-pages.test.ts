import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../../src/policy/policy.js';
import { builtInRules } from '../../src/rules/index.js';
import { checkTexts } from '../support/check.js';

const ids = builtInRules.map(({ id }) => id);

/** The YAML blocks under a heading, by file name. */
function filesUnder(heading, page) {
  const section = page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`)) ?? '';
  const blocks = [...section.matchAll(/^```yaml(?: title="(.+)")?\n(.*?)^```$/gms)];
  const files = Object.fromEntries(blocks.map(([, title = 'manifest.yaml', text]) => [title, text]));
  expect(blocks.length, `blocks under "${heading}"`).toBeGreaterThan(0);
  expect(Object.keys(files), 'each block needs a title of its own').toHaveLength(blocks.length);
  return files;
}

test('ids are unique, and every page is a rule', () => {
  const pages = readdirSync('docs/rules').map((name) => name.replace(/\.md$/, ''));
  expect(pages.sort()).toEqual(ids.toSorted());
});

describe.each(builtInRules)('$id', (rule) => {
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
