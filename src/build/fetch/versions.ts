import { compileRange, highestMatches } from '../../syntax/semver-match.js';
import { FetchFailed } from './failure.js';

/** The tags of the highest version in a range; at least one. */
export function highestTags(tags: readonly string[], range: string): [string, ...string[]] {
  const isInRange = compileRange(range);
  if (!isInRange) throw new FetchFailed(`"${range}" is no version range`);
  // Flux passes over a tag such as `v1.2`, which usually moves.
  const complete = tags.filter((tag) => tag.split('.').length >= 3);
  const [first, ...others] = highestMatches(complete, isInRange);
  if (first === undefined) throw new FetchFailed(`none of its tags is in the range "${range}"`);
  return [first, ...others];
}
