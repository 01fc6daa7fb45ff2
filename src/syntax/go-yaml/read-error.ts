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

// A patch to a CRD's schema, the deepest in real use, nests about 40 levels.
export const MAX_DEPTH = 200;

export function tooDeep(offset: number): ReadError {
  return new ReadError(`the patch nests deeper than ${MAX_DEPTH} levels`, offset, 'limit');
}
