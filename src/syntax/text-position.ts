export interface TextPosition {
  /** One-based. */
  readonly line: number;
  readonly column: number;
}

/** Why a path does not parse. */
export interface PathError {
  readonly error: string;
  /** One-based, in the path's text. */
  readonly position: number;
}

export function failAt(offset: number, error: string): PathError {
  return { error, position: offset + 1 };
}

/** Finds lines by offset and offsets by line. */
export class LineIndex {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) this.starts.push(at + 1);
  }

  positionOf(offset: number): TextPosition {
    let low = 1;
    let high = this.starts.length;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.startOf(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low, column: offset - this.startOf(low) + 1 };
  }

  offsetOf({ line, column }: TextPosition): number {
    return this.startOf(line) + column - 1;
  }

  /** With its line break. */
  lineAt(line: number): string {
    return this.text.slice(this.startOf(line), this.startOf(line + 1));
  }

  private startOf(line: number): number {
    return this.starts[line - 1] ?? this.text.length;
  }
}
