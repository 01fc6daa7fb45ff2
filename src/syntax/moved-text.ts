import { diffArrays } from 'diff';

// Past this, all lines between the first and the last that differ count as moved, so that comparing stays quick.
const MAX_EDITS = 500;
// A word, with any padding of base64, or else one character.
const TOKEN = /[\p{L}\p{N}]+(?:=+(?![^\s"',]))?|[^]/gu;

interface Span {
  start: number;
  end: number;
}

/** The text with `mark` for each stretch that one of its other versions has otherwise. No word is shown in part. */
export function withMovedMarked(text: string, others: readonly string[], mark: string): string {
  const spans = others.flatMap((other) => (other === text ? [] : movedSpans(text, other)));
  const joined: Span[] = [];
  for (const span of spans.sort((one, other) => one.start - other.start)) {
    const last = joined.at(-1);
    if (last && text.slice(last.end, span.start).trim() === '') last.end = Math.max(last.end, span.end);
    else joined.push(span);
  }
  const kept = joined.map(({ start }, at) => text.slice(joined[at - 1]?.end ?? 0, start));
  return [...kept, text.slice(joined.at(-1)?.end ?? 0)].join(mark);
}

function movedSpans(text: string, other: string): Span[] {
  const spans: Span[] = [];
  let offset = 0;
  for (const [own, its] of pairedLines(text, other)) {
    if (own !== its && own !== undefined) spans.push(spanBetween(own, its ?? '', offset));
    if (own !== undefined) offset += own.length + 1;
  }
  return spans;
}

/** The two texts, cut into runs of lines that stand for each other. A side is undefined where it has none. */
function pairedLines(text: string, other: string): [string | undefined, string | undefined][] {
  const lines = text.split('\n');
  const otherLines = other.split('\n');
  if (lines.length === otherLines.length) return lines.map((line, at) => [line, otherLines[at]]);

  const changes = diffArrays(lines, otherLines, { maxEditLength: MAX_EDITS });
  if (!changes) return [[text, other]];
  const pairs: [string | undefined, string | undefined][] = [];
  for (const { added, removed, value } of changes) {
    const run = value.join('\n');
    const last = pairs.at(-1);
    if (added && last && last[1] === undefined) last[1] = run;
    else pairs.push([added ? undefined : run, removed ? undefined : run]);
  }
  return pairs;
}

/** All but the common start and end. What is equal in between may be so by chance. */
function spanBetween(text: string, other: string, offset: number): Span {
  const tokens = text.match(TOKEN) ?? [];
  const otherTokens = other.match(TOKEN) ?? [];
  const most = Math.min(tokens.length, otherTokens.length);
  let leading = 0;
  while (leading < most && tokens[leading] === otherTokens[leading]) leading++;
  let trailing = 0;
  while (trailing < most - leading && tokens.at(-trailing - 1) === otherTokens.at(-trailing - 1)) trailing++;

  const start = tokens.slice(0, leading).join('').length;
  const end = tokens.slice(0, tokens.length - trailing).join('').length;
  return { start: offset + start, end: offset + end };
}
