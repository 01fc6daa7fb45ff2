import type { ObjectRule } from '../../model/rule.js';
import { type Comparison, isWildcard, parseSemverRange } from '../../syntax/semver-range.js';
import { KINDS_WITH_RANGE, versionRangeOf } from './written-range.js';

export const versionPrereleaseFilter: ObjectRule = {
  id: 'version-prerelease-filter',
  summary: 'A suffix on a version range admits prereleases but does not filter by that suffix',
  severity: 'warn',
  kinds: KINDS_WITH_RANGE,
  *check(subject) {
    const range = versionRangeOf(subject);
    const filter = range && parseSemverRange(range.text)?.find(looksLikeFilter);
    if (!filter || range.isFiltered) return;
    yield {
      field: range.field,
      message: `"-${filter.prerelease}" does not filter, so other versions match too; pin a version, or write "-0" for any prerelease`,
    };
  },
};

// `>=2.0.0-rc.1` is an honest bound. `-0` and `-a` are the idioms for "prereleases too".
function looksLikeFilter({ operator, parts, prerelease }: Comparison): boolean {
  if (prerelease === undefined || prerelease === '0' || prerelease === 'a') return false;
  if (parts.some(isWildcard)) return true;
  return operator !== '' && !/^(alpha|beta|rc|pre|\d)/i.test(prerelease) && !/\d/.test(prerelease);
}
