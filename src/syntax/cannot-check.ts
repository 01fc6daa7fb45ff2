/** Nothing is known about this Kustomization or release. The message says why, and which flag would help. */
export class CannotCheck extends Error {}

/** The input is past what fluxgate reads. Flux may take it, so no denial follows. */
export class PastLimit extends CannotCheck {}

/** For a caller that goes on with the rest of its input. */
export function orLimit<Result>(read: () => Result): Result | PastLimit {
  try {
    return read();
  } catch (error) {
    if (error instanceof PastLimit) return error;
    throw error;
  }
}
