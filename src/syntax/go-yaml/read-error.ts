/**
 * - `syntax`: Go refuses the text.
 * - `aliases`: Go would run out of stack or memory on it.
 * - `limit`: it is past what fluxgate reads.
 * - `unknown`: it uses a corner of YAML where fluxgate cannot tell what Go does.
 */
export type ReadFailure = 'syntax' | 'aliases' | 'limit' | 'unknown';

/** The message never quotes the text, which may hold values or a Secret. */
export class ReadError extends Error {
  constructor(
    message: string,
    readonly offset: number,
    readonly failure: ReadFailure = 'syntax',
  ) {
    super(message);
  }
}
