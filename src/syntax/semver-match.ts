import { type Comparison, isWildcard, parseSemverRange, withoutSpans } from './semver-range.js';
import { compareVersions, parseVersion, type Version } from './semver.js';

// Ranges mean here what they mean to Masterminds/semver 3.5, oddities included: Flux and Helm choose with it.

export type VersionTest = (version: Version) => boolean;

/** The version in a comparison, with zeros from the first part that it leaves `open`. */
interface Bound extends Version {
  readonly open: 'major' | 'minor' | 'patch' | undefined;
}

// The library's own limits.
const MAX_LENGTH = 512;
const MAX_ALTERNATIVES = 32;

/** Undefined when the range does not compile. */
export function compileRange(range: string): VersionTest | undefined {
  if (range.length > MAX_LENGTH || !parseSemverRange(range)) return undefined;
  const alternatives: Comparison[][] = [];
  for (const text of withoutSpans(range).split('||')) {
    const comparisons = parseSemverRange(text);
    if (!comparisons) return undefined;
    alternatives.push(comparisons);
  }
  if (alternatives.length > MAX_ALTERNATIVES) return undefined;
  return (version) => alternatives.some((comparisons) => meetsAll(version, comparisons));
}

/** The names of the highest version that passes: several when they differ only in a `v` or in build metadata. */
export function highestMatches(names: Iterable<string>, passes: VersionTest): string[] {
  let highest: Version | undefined;
  let matches: string[] = [];
  for (const name of names) {
    const version = parseVersion(name);
    if (!version || !passes(version)) continue;
    const order = highest ? compareVersions(version, highest) : 1;
    if (order === 0) matches.push(name);
    if (order <= 0) continue;
    highest = version;
    matches = [name];
  }
  return matches;
}

function meetsAll(version: Version, comparisons: readonly Comparison[]): boolean {
  const takesPrereleases = comparisons.some(({ prerelease }) => prerelease !== undefined);
  if (version.prerelease !== undefined && !takesPrereleases) return false;
  return comparisons.every((comparison) => meets(version, comparison.operator, boundOf(comparison)));
}

function boundOf({ parts, prerelease }: Comparison): Bound {
  const wildcard = parts.findIndex(isWildcard);
  const numbers = (wildcard === -1 ? parts : parts.slice(0, wildcard)).map((part) => BigInt(part));
  const [major = 0n, minor = 0n, patch = 0n] = numbers;
  return { major, minor, patch, prerelease, open: (['major', 'minor', 'patch'] as const)[numbers.length] };
}

function meets(version: Version, operator: string, bound: Bound): boolean {
  const order = compareVersions(version, bound);
  switch (operator) {
    case '<':
      return order < 0;
    case '>=':
    case '=>':
      return order >= 0;
    case '>':
      return bound.open === undefined || bound.open === 'major' ? order > 0 : isPast(version, bound);
    case '<=':
    case '=<':
      return bound.open === undefined ? order <= 0 : !isPast(version, bound);
    case '!=':
      return differs(version, bound);
    case '~':
    case '~>':
      return order >= 0 && staysInTilde(version, bound);
    case '^':
      return order >= 0 && staysInCaret(version, bound);
    default:
      return bound.open === undefined ? order === 0 : order >= 0 && staysInTilde(version, bound);
  }
}

/** Above all that a bound such as `1.x` or `1.2.x` covers. */
function isPast(version: Version, bound: Bound): boolean {
  if (version.major !== bound.major) return version.major > bound.major;
  return bound.open !== 'minor' && version.minor > bound.minor;
}

function differs(version: Version, bound: Bound): boolean {
  if (version.major !== bound.major) return true;
  if (bound.open === 'minor') return false;
  if (bound.open === 'patch') return version.minor !== bound.minor || version.prerelease !== bound.prerelease;
  return compareVersions(version, bound) !== 0;
}

function staysInTilde(version: Version, bound: Bound): boolean {
  if (bound.open === 'minor') return version.major === bound.major;
  // `~0.0.0` takes everything, as `*` does.
  if (bound.open !== 'patch' && bound.major + bound.minor + bound.patch === 0n) return true;
  return version.major === bound.major && version.minor === bound.minor;
}

function staysInCaret(version: Version, bound: Bound): boolean {
  if (version.major !== bound.major) return false;
  if (bound.major > 0n || bound.open === 'minor') return true;
  if (version.minor !== bound.minor) return false;
  return bound.minor > 0n || bound.open === 'patch' || version.patch === bound.patch;
}
