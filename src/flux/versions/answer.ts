import { isAtLeast } from '../../syntax/minor-version.js';

/** An unknown version may be any that fluxgate supports. Where those disagree, it `depends` on the version. */
export type Answer = 'yes' | 'no' | 'depends';

/** The minor versions, such as `2.8`, in which something came and went. */
export interface Lifetime {
  readonly since?: string;
  readonly removedIn?: string;
}

/** Whether something holds on `version`, which may be any of `supported` when it is unknown. */
export function answerFor(lifetime: Lifetime, version: string | undefined, supported: readonly string[]): Answer {
  const candidates = version === undefined ? supported : [version];
  const holding = candidates.filter((candidate) => isWithin(lifetime, candidate));
  if (holding.length === 0) return 'no';
  return holding.length === candidates.length ? 'yes' : 'depends';
}

function isWithin({ since = '0.0', removedIn }: Lifetime, version: string): boolean {
  const isRemoved = removedIn !== undefined && isAtLeast(version, removedIn);
  return isAtLeast(version, since) && !isRemoved;
}
