import { compileRange, highestMatches } from '../../syntax/semver-match.js';
import { FetchFailed, VersionMissing } from './failure.js';

/** The tags of the highest version in a range; at least one. */
export function highestTags(tags: readonly string[], range: string): [string, ...string[]] {
  const isInRange = compileRange(range);
  if (!isInRange) throw new FetchFailed(`"${range}" is no version range`);
  // Flux passes over a tag such as `v1.2`, which usually moves.
  const complete = tags.filter((tag) => tag.split('.').length >= 3);
  const [first, ...others] = highestMatches(complete, isInRange);
  if (first !== undefined) return [first, ...others];
  const message = `none of its tags is in the range "${range}"`;
  throw tags.length > 0 ? Object.assign(new VersionMissing(range, tags), { message }) : new FetchFailed(message);
}

/** For a HelmChart, the very text wins over what it means as a range. */
export function chartVersionIn(versions: readonly string[], range: string): string {
  return versions.includes(range) ? range : highestTags(versions, range)[0];
}
