import { expect } from 'vitest';

/** The YAML and JSON blocks under a heading, by file name. */
export function filesUnder(heading, page) {
  const section = page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`)) ?? '';
  const blocks = [...section.matchAll(/^```(?:yaml|json)(?: title="([^"\n]+)")?\n(.*?)^```$/gms)];
  const files = Object.fromEntries(blocks.map(([, title = 'manifest.yaml', text]) => [title, text]));
  expect(blocks.length, `blocks under "${heading}"`).toBeGreaterThan(0);
  expect(Object.keys(files), 'each block needs a title of its own').toHaveLength(blocks.length);
  return files;
}

/** The files that both examples start from, where a page has some. */
export function givenFiles(page) {
  return page.includes('\n## Given\n') ? filesUnder('Given', page) : {};
}
