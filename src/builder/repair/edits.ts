import { diffArrays } from 'diff';

// A change, cut so finely that a repair and a new fault on one line are two edits.

/** One piece of a text, as it was and as it is. Either may be empty. */
export interface TextEdit {
  readonly removed: string;
  readonly written: string;
}

/** A text on both sides: what stays, and the edits between. */
export type EditedText = readonly (string | TextEdit)[];

// An entry of a map or list, in block or flow style, with the mark before it. An expression stays whole, so that no
// mix of both sides names a host that neither has.
const PIECE = /[\n,[\]{}]?(?:\$\{[^}\n]*\}|\{\{.*?\}\}|[^\n,[\]{}])*/g;
// Past this, a text counts as replaced whole, so that comparing stays quick.
const MAX_EDITS = 2000;

export function piecesOf(text: string): string[] {
  return (text.match(PIECE) ?? []).filter(Boolean);
}

export function editsBetween(old: string, text: string): EditedText {
  const runs = diffArrays(piecesOf(old), piecesOf(text), { maxEditLength: MAX_EDITS });
  if (!runs) return [{ removed: old, written: text }];
  return runs.flatMap((run, at): EditedText => {
    const [previous, next] = [runs[at - 1], runs[at + 1]];
    if (run.removed) return next?.added ? [] : paired(run.value, []);
    if (run.added) return paired(previous?.removed ? previous.value : [], run.value);
    return [run.value.join('')];
  });
}

export function isLayout({ removed, written }: TextEdit): boolean {
  return removed.replace(/\s/g, '') === written.replace(/\s/g, '');
}

/** Each piece of the shorter side goes with the one that is most like it, in order. The rest stand alone. */
function paired(removed: readonly string[], written: readonly string[]): TextEdit[] {
  const isShortened = removed.length > written.length;
  const [few, many] = isShortened ? [written, removed] : [removed, written];
  const partners = new Map<number, string>();
  let from = 0;
  for (const [at, piece] of few.entries()) {
    const scores = many.slice(from, many.length - few.length + at + 1).map((other) => likeness(piece, other));
    from += scores.indexOf(Math.max(...scores));
    partners.set(from++, piece);
  }
  const edits = many.map((piece, at) => {
    const partner = partners.get(at) ?? '';
    return isShortened ? { removed: piece, written: partner } : { removed: partner, written: piece };
  });
  // A block is indented as a whole or not at all.
  return edits.every(isLayout) ? [{ removed: removed.join(''), written: written.join('') }] : edits;
}

/** How many characters two pieces start with alike. */
function likeness(piece: string, other: string): number {
  const [one, two] = [piece.replace(/\s/g, ''), other.replace(/\s/g, '')];
  let length = 0;
  while (length < one.length && one[length] === two[length]) length += 1;
  return length;
}
