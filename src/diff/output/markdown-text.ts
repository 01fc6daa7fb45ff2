import { printable } from '../../syntax/text.js';

/** GitHub's limit for a comment. */
export const MAX_CHARACTERS = 65_536;

const MAX_LINE = 1000;
// Nothing in such a word is markup, a link, a mention, an emoji or the number of an issue.
const PLAIN_WORD = /^[("]?(?!GH-)(?![\da-f]{7,})(?:[A-Za-z][A-Za-z\d'-]*|\d+)[)"]?[,;:]?$|^[a-z]+\.$/i;

/** A line with users' text in it. Each word that Markdown could take for more than text goes into a code span. */
export function inline(text: string): string {
  const line = printable(text.length > MAX_LINE ? `${text.slice(0, MAX_LINE)}…` : text);
  const words = line.split(/\s+/).filter(Boolean);
  const marked = words.map((word, position) => {
    // At the start, a number could begin a list.
    if (PLAIN_WORD.test(word) && !(position === 0 && /^\d/.test(word))) return word;
    const [, before = '', core = word, after = ''] = /^(\(?)(.+?)(\)?[,;:]?)$/.exec(word) ?? [];
    return before + code(core) + after;
  });
  return marked.join(' ');
}

export function code(text: string): string {
  const ticks = '`'.repeat(longestTicks(text) + 1);
  const padding = text.includes('`') ? ' ' : '';
  return `${ticks}${padding}${printable(text)}${padding}${ticks}`;
}

/** No line of the content can close it. */
export function fenced(language: string, lines: readonly string[]): string {
  const content = lines.map(printable).join('\n');
  const fence = '`'.repeat(Math.max(3, longestTicks(content) + 1));
  return `${fence}${language}\n${content}\n${fence}`;
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 0);
}

/** Takes blocks while they fit, and keeps room for the lines that say what did not. */
export class Page {
  private readonly blocks: string[] = [];
  private room = MAX_CHARACTERS - 1000;

  /** `last` ends the page, whatever else fits. */
  constructor(private readonly last: readonly string[] = []) {
    this.room -= lengthOf(last);
  }

  fits(blocks: readonly string[]): boolean {
    return lengthOf(blocks) <= this.room;
  }

  /** For fluxgate's own short lines, which the kept room covers. */
  always(block: string): void {
    this.blocks.push(block);
    this.room -= block.length + 1;
  }

  /** `share` is the part of the room that is left which these may take. */
  some(blocks: readonly string[], noun: string, share = 1): void {
    const floor = this.room * (1 - share);
    let omitted = 0;
    for (const block of blocks) {
      if (this.room - block.length - 1 < floor) omitted += 1;
      else this.always(block);
    }
    if (omitted > 0) this.always(`\n_${omitted} more ${noun} did not fit; \`--output text --verbose\` has all._`);
  }

  toString(): string {
    return `${[...this.blocks, ...this.last].join('\n')}\n`;
  }
}

function lengthOf(blocks: readonly string[]): number {
  return blocks.reduce((sum, { length }) => sum + length + 1, 0);
}
