import { readFileSync } from 'node:fs';
import type { Rule } from '../model/rule.js';
import { builtInRules } from './rules.js';

/** A rule's page, in Markdown. */
export function pageOf(rule: Rule): string {
  if (!builtInRules.includes(rule)) return `# ${rule.id}\n\nA custom rule: ${rule.summary}\n`;
  // The same two steps lead up from the bundle in dist/cli.
  return readFileSync(new URL(`../../docs/rules/${rule.id}.md`, import.meta.url), 'utf8');
}
