import { nearest } from '../../syntax/nearest.js';
import { compareVersions, parseVersion } from '../../syntax/semver.js';
import { type VersionMissing, VersionUnusable } from '../fetch/failure.js';

const SHOWN_ON_EACH_SIDE = 2;

/** What the source lacks, and what it has instead. `where` names the source. */
export function describeMissing(missing: VersionMissing, chart: string, where: string): string {
  const { wanted, versions, charts } = missing;
  if (missing instanceof VersionUnusable) return `${where} has ${chart} ${versions[0]}, but ${missing.message}`;
  if (versions.length === 0) {
    const meant = nearest(chart, charts);
    return `${where} has no chart "${chart}"; ${meant ? `write "${meant}"` : 'correct the name or the source'}`;
  }
  const near = nearestVersions(wanted, versions);
  const advice = near.length > 0 ? `the nearest are ${near.join(', ')}` : 'none of its tags is a version';
  return `${where} has no version "${wanted}" of ${chart}; ${advice}`;
}

function nearestVersions(wanted: string, versions: readonly string[]): string[] {
  const sorted = versions
    .flatMap((text) => {
      const version = parseVersion(text.replaceAll('_', '+'));
      return version ? { text, version } : [];
    })
    .sort((one, other) => compareVersions(one.version, other.version));
  // Of a range, its first bound.
  const aim = parseVersion(/\d+(?:\.\d+){0,2}/.exec(wanted)?.[0] ?? '');
  const above = aim ? sorted.findIndex(({ version }) => compareVersions(version, aim) >= 0) : -1;
  const at = above === -1 ? sorted.length : above;
  return sorted.slice(Math.max(0, at - SHOWN_ON_EACH_SIDE), at + SHOWN_ON_EACH_SIDE).map(({ text }) => text);
}
