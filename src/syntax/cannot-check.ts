/** Why something is unchecked. Those with one cause have one remedy, and a report says it once. */
export type GapCause =
  | 'broken'
  | 'machine'
  | 'tool'
  | 'fetch'
  | 'offline'
  | 'source'
  | 'checkout'
  | 'plugin'
  | 'unsupported'
  | 'limit'
  | 'inputs'
  | 'elsewhere'
  | 'excluded'
  | 'variable'
  | 'values'
  | 'cluster'
  | 'chart-schema'
  | 'encrypted'
  | 'schema';

/** Something that is not known. */
export interface Gap {
  readonly cause: GapCause;
  /** It names the flag that would help. */
  readonly reason: string;
}

/** Nothing is known about this Kustomization or release. */
export class CannotCheck extends Error {
  readonly gap: Gap;

  constructor(cause: GapCause, reason: string) {
    super(reason);
    this.gap = { cause, reason };
  }
}

/** The input is past what fluxgate reads. Flux may take it, so no denial follows. */
export class PastLimit extends CannotCheck {
  constructor(reason: string) {
    super('limit', reason);
  }
}

/** For a caller that goes on with the rest of its input. */
export function orLimit<Result>(read: () => Result): Result | PastLimit {
  try {
    return read();
  } catch (error) {
    if (error instanceof PastLimit) return error;
    throw error;
  }
}
