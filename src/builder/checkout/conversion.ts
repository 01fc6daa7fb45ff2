import type { Facts } from './facts.js';
import type { Attributes } from './listing.js';

// What `git add` would store of a changed file, as in Git's convert.c. Git itself can say so only by writing the blob.

/** The attribute whose work fluxgate cannot do, as it is written in `.gitattributes`. */
export function unknownConversion(attributes: Attributes, { filters }: Facts): string | undefined {
  const { filter = '', 'working-tree-encoding': encoding = 'unset' } = attributes;
  if (filters.has(filter)) return `filter=${filter}`;
  return /^(?:unset|utf-?8)$/i.test(encoding) ? undefined : `working-tree-encoding=${encoding}`;
}

/** `inIndex` reads what the index has at the file's path. */
export function asStored(
  content: Buffer,
  attributes: Attributes,
  { autocrlf }: Facts,
  inIndex: () => Buffer | undefined,
): Buffer {
  const stored = losesReturns(content, lineEndRule(attributes, autocrlf), inIndex) ? withLineFeeds(content) : content;
  if (attributes.ident !== 'set') return stored;
  return Buffer.from(
    stored.toString('latin1').replace(/\$Id:[^$\n]*\$/g, () => '$Id$'),
    'latin1',
  );
}

export function withLineFeeds(content: Buffer): Buffer {
  return Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

type LineEndRule = 'keep' | 'convert' | 'guess';

const RULES: Partial<Record<string, LineEndRule>> = { set: 'convert', input: 'convert', unset: 'keep', auto: 'guess' };

function lineEndRule({ text = '', crlf = '', eol }: Attributes, autocrlf: boolean): LineEndRule {
  const written = RULES[text] ?? RULES[crlf];
  if (written) return written;
  if (eol === 'lf' || eol === 'crlf') return 'convert';
  return autocrlf ? 'guess' : 'keep';
}

function losesReturns(content: Buffer, rule: LineEndRule, inIndex: () => Buffer | undefined): boolean {
  if (rule !== 'guess') return rule === 'convert';
  if (!isTextWithReturns(content)) return false;
  // A file that was committed with them keeps them.
  const before = inIndex();
  return before === undefined || !isTextWithReturns(before);
}

function isTextWithReturns(content: Buffer): boolean {
  if (!content.includes('\r\n') || content.includes(0)) return false;
  const text = content.toString('latin1');
  if (/\r(?!\n)/.test(text)) return false;
  // Backspace, tab, form feed and escape count as printable, and a final Ctrl-Z as nothing.
  /* eslint-disable no-control-regex */
  const counted = text.replace(/[\r\n]|\x1a$/g, '');
  const printable = counted.replace(/[\x01-\x07\x0b\x0e-\x1a\x1c-\x1f\x7f]/g, '').length;
  /* eslint-enable no-control-regex */
  return printable >> 7 >= counted.length - printable;
}
