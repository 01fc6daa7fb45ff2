import { expect } from 'vitest';

/** The YAML blocks under a heading, by file name. */
export function filesUnder(heading, page) {
  const section = page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`)) ?? '';
  const blocks = [...section.matchAll(/^```yaml(?: title="([^"\n]+)")?\n(.*?)^```$/gms)];
  const files = Object.fromEntries(blocks.map(([, title = 'manifest.yaml', text]) => [title, text]));
  expect(blocks.length, `blocks under "${heading}"`).toBeGreaterThan(0);
  expect(Object.keys(files), 'each block needs a title of its own').toHaveLength(blocks.length);
  return files;
}
