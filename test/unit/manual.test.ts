import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DECISION_EVENTS } from '../../src/model/decision.js';
import { Metrics } from '../../src/observe/metrics.js';

const read = (path) => readFileSync(path, 'utf8');
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, first]) => first);
const proseOf = (page) => read(page).replace(/^```.*?^```$/gms, '');

function filesIn(folder, extension) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(extension));
  return names.map((name) => join(folder, name));
}

const sourceOf = (folder) => filesIn(folder, '.ts').map(read).join('\n');

describe('links', () => {
  const pages = ['README.md', 'CHANGELOG.md', ...filesIn('docs', '.md')];

  function relativeLinksOf(page) {
    const targets = captures(proseOf(page).replace(/`[^`\n]*`/g, ''), /\]\(([^)\s]+)/g);
    return targets.filter((target) => !/^[a-z]+:/.test(target));
  }

  /** As GitHub makes them. */
  function anchorsOf(page) {
    const headings = captures(proseOf(page).toLowerCase(), /^#+ (.+)$/gm);
    return headings.map((heading) => heading.replace(/[^\w -]/g, '').replaceAll(' ', '-'));
  }

  function resolves(page, link) {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
  }

  test('every relative link and anchor resolves', () => {
    const broken = pages.flatMap((page) =>
      relativeLinksOf(page)
        .filter((link) => !resolves(page, link))
        .map((link) => `${page}: ${link}`),
    );
    expect(broken).toEqual([]);
  });

  test("every page is in the README's table", () => {
    const table = read('README.md').split('## Manual')[1];
    const topics = readdirSync('docs').filter((name) => name.endsWith('.md'));
    expect(captures(table, /\]\(docs\/([^)]+)\)/g).sort()).toEqual(topics.sort());
  });
});

describe('tables hold what the source has, and no more', () => {
  /** For each row of the table under a heading, the code spans of each cell. */
  function rowsUnder(heading, page) {
    const section = read(page)
      .split(/^## /m)
      .find((text) => text.startsWith(`${heading}\n`));
    const rows = captures(section, /^\|(.*)\|$/gm).slice(2);
    return rows.map((row) => row.split(' | ').map((cell) => captures(cell, /`([^`]+)`/g)));
  }

  const namesUnder = (heading, page) => rowsUnder(heading, page).flatMap(([names]) => names);

  test('annotations', () => {
    const inSource = captures(sourceOf('src'), /= '((?:\w+\.)?fluxgate\.dev\/[\w-]*)'/g);
    const users = namesUnder('Annotations that you write', 'docs/concepts.md').map((name) =>
      name.replace(/ALIAS$|: .*/, ''),
    );
    const own = namesUnder('Annotations that fluxgate writes', 'docs/concepts.md').map(
      (name) => `fluxgate.dev/${name}`,
    );
    // The bare prefix is that of the stamp in a chart's spec.
    expect(new Set([...users, ...own])).toEqual(new Set(inSource.filter((name) => name !== 'fluxgate.dev/')));
  });

  test('metrics, with their labels', () => {
    const inSource = new Metrics().registry.getMetricsAsArray().map(({ name, labelNames }) => [name, labelNames]);
    const listed = rowsUnder('Metrics', 'docs/operation.md').flatMap(([names, labels]) =>
      names.map((name) => [`fluxgate_${name}`, labels]),
    );
    expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(inSource));
  });

  test('reasons of Events', () => {
    const leaders = captures(sourceOf('src/controller'), /reason: '([A-Z]\w+)'/g);
    const inSource = [...Object.keys(DECISION_EVENTS), ...leaders];
    expect(new Set(namesUnder('Events', 'docs/operation.md'))).toEqual(new Set(inSource));
  });
});
