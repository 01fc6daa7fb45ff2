import type { RepositoryFile } from '../../model/build.js';
import { LineIndex, type TextPosition } from '../../syntax/text-position.js';
import { decodeText } from '../../syntax/text.js';
import { fileOf, type Files } from '../files.js';
import type { ChangedFiles } from '../reach/file-questions.js';
import { type EditedText, editsBetween, isLayout, piecesOf, type TextEdit } from './edits.js';

// No manifest or template that is edited by hand is larger.
const MAX_BYTES = 2 ** 20;
// As Git has it.
const SHARE_OF_A_RENAME = 0.5;

export interface Edit extends TextEdit {
  /** As a finding names it. */
  readonly file: string;
}

/** An edit, and where its text is in the file that has it. */
export interface MadeEdit extends Edit {
  readonly start: TextPosition;
  readonly end: TextPosition;
}

interface FileChange {
  readonly path: string;
  readonly before: RepositoryFile | undefined;
  readonly after: RepositoryFile | undefined;
  /** It adds or removes the file, or replaces one that is no text. */
  readonly whole: Edit | undefined;
  readonly text: readonly (string | Edit)[];
}

/** The edits of a change, of which any may be made without the others. */
export class PartialChange {
  readonly edits: readonly Edit[];
  private readonly changes: readonly FileChange[];

  constructor(private readonly changed: ChangedFiles) {
    const [old, fresh] = changed.sides;
    const pairs = [...changed.paths].map((path) => ({
      path,
      before: old.regular.get(path),
      after: fresh.regular.get(path),
    }));
    const gone = pairs.flatMap(({ before, after }) => (after ? [] : (textOf(before) ?? [])));
    const renamed = gone.map((text) => ({ text, pieces: new Set(piecesOf(text)) }));
    this.changes = pairs.map((pair) => fileChangeOf(pair, renamed));
    this.edits = this.changes.flatMap(editsOf);
  }

  /** The base with these edits alone. */
  filesWith(edits: readonly Edit[]): Files {
    const [, fresh] = this.changed.sides;
    const made = new Set(edits);
    const regular = new Map(fresh.regular);
    for (const change of this.changes) {
      const file = fileWith(change, made);
      if (file) regular.set(change.path, file);
      else regular.delete(change.path);
    }
    return { ...fresh, regular };
  }

  /** Those that say something else than the base, each with its place in `filesWith(edits)`. */
  placed(edits: readonly Edit[]): MadeEdit[] {
    const made = new Set(edits);
    return this.changes.flatMap(({ text }) => {
      const parts = partsWith(text, made);
      const lines = new LineIndex(parts.join(''));
      let offset = 0;
      return text.flatMap((part, at) => {
        const start = offset;
        offset += parts[at]?.length ?? 0;
        if (typeof part === 'string' || !made.has(part) || isLayout(part)) return [];
        return { ...part, start: lines.positionOf(start), end: lines.positionOf(offset) };
      });
    });
  }
}

function fileChangeOf(
  pair: Pick<FileChange, 'path' | 'before' | 'after'>,
  gone: readonly { readonly text: string; readonly pieces: ReadonlySet<string> }[],
): FileChange {
  const { before, after } = pair;
  const file = (after ?? before)?.path ?? pair.path;
  const inFile = (text: EditedText): FileChange['text'] =>
    text.map((part) => (typeof part === 'string' ? part : { ...part, file }));
  const [old, text] = [before, after].map(textOf);
  if (old !== undefined && text !== undefined)
    return { ...pair, whole: undefined, text: inFile(editsBetween(old, text)) };

  const pieces = piecesOf(text ?? '');
  const shares = gone.map((one) => pieces.filter((piece) => one.pieces.has(piece)).length / pieces.length);
  const best = Math.max(SHARE_OF_A_RENAME, ...shares);
  const renamed = gone[shares.indexOf(best)];
  const whole = { file, removed: old ?? '', written: text ?? '' };
  if (!renamed || text === undefined) return { ...pair, whole, text: [whole] };
  return { ...pair, whole: { file, removed: '', written: '' }, text: inFile(editsBetween(renamed.text, text)) };
}

function editsOf({ whole, text }: FileChange): Edit[] {
  return [...new Set([whole, ...text])].filter((part) => typeof part === 'object');
}

function fileWith(change: FileChange, made: ReadonlySet<Edit>): RepositoryFile | undefined {
  const { before, after, whole, text } = change;
  const edits = editsOf(change);
  if (edits.every((edit) => made.has(edit))) return after;
  if (!after || (whole && !made.has(whole)) || !edits.some((edit) => made.has(edit))) return before;
  const content = Buffer.from(partsWith(text, made).join(''));
  return fileOf({ path: after.path }, () => content);
}

function partsWith(text: FileChange['text'], made: ReadonlySet<Edit>): string[] {
  return text.map((part) => {
    if (typeof part === 'string') return part;
    return made.has(part) ? part.written : part.removed;
  });
}

/** Undefined for a file that is taken as a whole. */
function textOf(file: RepositoryFile | undefined): string | undefined {
  try {
    const content = file?.read();
    const text = content && content.length <= MAX_BYTES ? decodeText(content) : undefined;
    return text?.includes('\0') ? undefined : text;
  } catch {
    // A build that needs the file says why it cannot be read.
    return undefined;
  }
}
