import { ReadError } from './read-error.js';

export const TAB = 0x09;
export const NEWLINE = 0x0a;
export const SPACE = 0x20;
export const HASH = 0x23;
export const COLON = 0x3a;

export const TAB_MESSAGE = 'a tab is used for indentation; use spaces';

/** Control characters are refused before reading, and the end of the text gives NaN. */
export const isSpaceOrEnd = (code: number): boolean => !(code > SPACE);

/** kustomize reads JSON patches with go-yaml v2, and strategic merge patches with v3. */
export type Dialect = 'go-yaml-v2' | 'go-yaml-v3';

const SPACE_BEFORE_COMMENT = /[ \t\n]{1,511}(?=#)/y;

/** A position in YAML text whose only line break is LF. */
export class Cursor {
  lineStart: number;
  /** Whether a key, or the dash of a list item, may begin here: at the start of a line and after a dash. */
  entryAllowed = true;
  /** How many `[` and `{` are open. */
  flowDepth = 0;
  /** Where each comment that was passed begins. */
  readonly comments: number[] = [];

  constructor(
    readonly text: string,
    public offset: number,
    private readonly dialect: Dialect,
  ) {
    this.lineStart = offset;
  }

  get code(): number {
    return this.text.charCodeAt(this.offset);
  }

  get char(): string {
    return this.text.charAt(this.offset);
  }

  get column(): number {
    return this.offset - this.lineStart;
  }

  /** At `-`, `?` or `:` with white space after it. */
  atIndicator(char: string): boolean {
    return this.char === char && isSpaceOrEnd(this.text.charCodeAt(this.offset + 1));
  }

  atMarker(marker: '---' | '...'): boolean {
    const { text, offset } = this;
    return offset === this.lineStart && text.startsWith(marker, offset) && isSpaceOrEnd(text.charCodeAt(offset + 3));
  }

  atDocumentEnd(): boolean {
    if (this.offset >= this.text.length) return true;
    if (this.offset !== this.lineStart) return false;
    const { char } = this;
    return (char === '-' && this.atMarker('---')) || (char === '.' && this.atMarker('...'));
  }

  /** Consumes what a sticky expression matches here. */
  take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.text)?.[0];
    this.offset += match?.length ?? 0;
    return match;
  }

  lineEnd(): number {
    const end = this.text.indexOf('\n', this.offset);
    return end === -1 ? this.text.length : end;
  }

  passNewline(): void {
    this.offset += 1;
    this.lineStart = this.offset;
  }

  passComment(): void {
    this.comments.push(this.offset);
    this.offset = this.lineEnd();
  }

  /** Moves past white space and comments. Unlike YAML 1.2, Go needs no space before a comment. */
  skipSpace(): void {
    let afterCommentLine = false;
    for (;;) {
      const { code } = this;
      if (code === SPACE) {
        this.offset += 1;
      } else if (code === NEWLINE) {
        this.passNewline();
        this.entryAllowed = true;
      } else if (code === HASH) {
        afterCommentLine ||= this.entryAllowed;
        this.passComment();
      } else if (code !== TAB) {
        return;
      } else if (this.flowDepth > 0 || !this.entryAllowed) {
        this.offset += 1;
      } else {
        this.passTabBeforeComment(afterCommentLine);
      }
    }
  }

  /** v3 gathers a run of comments in one go, and so overlooks the tabs between them. */
  private passTabBeforeComment(afterCommentLine: boolean): void {
    const start = this.offset;
    const afterIndicator = /[?:] *$/.test(this.text.slice(Math.max(this.lineStart, start - 80), start));
    const overlooked = this.dialect === 'go-yaml-v3' && (afterCommentLine || afterIndicator);
    if (!overlooked || this.take(SPACE_BEFORE_COMMENT) === undefined) this.fail(TAB_MESSAGE, start);
  }

  fail(message: string, offset = this.offset): never {
    throw new ReadError(message, offset);
  }

  giveUp(): never {
    throw new ReadError('the patch uses a YAML feature that fluxgate does not read', this.offset, 'unknown');
  }
}
