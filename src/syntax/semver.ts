/** A version as Masterminds/semver orders it. Build metadata takes no part in that. */
export interface Version {
  readonly major: bigint;
  readonly minor: bigint;
  readonly patch: bigint;
  readonly prerelease: string | undefined;
}

const LABEL = String.raw`[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*`;
const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-(${LABEL}))?(?:\+${LABEL})?$`);
const LEADING_ZERO = /^0\d+$/;

/** As lenient as the library: `v1`, `1.2` and `2024.01.5` are versions. */
export function parseVersion(text: string): Version | undefined {
  const [, major, minor, patch, prerelease] = VERSION.exec(text) ?? [];
  if (major === undefined) return undefined;
  if (prerelease?.split('.').some((part) => LEADING_ZERO.test(part))) return undefined;
  return { major: BigInt(major), minor: BigInt(minor ?? 0), patch: BigInt(patch ?? 0), prerelease };
}

/** Negative when `one` is the lower. */
export function compareVersions(one: Version, other: Version): number {
  return (
    compare(one.major, other.major) ||
    compare(one.minor, other.minor) ||
    compare(one.patch, other.patch) ||
    comparePrereleases(one.prerelease, other.prerelease)
  );
}

function comparePrereleases(one: string | undefined, other: string | undefined): number {
  if (one === other) return 0;
  if (one === undefined) return 1;
  if (other === undefined) return -1;
  const parts = one.split('.');
  const otherParts = other.split('.');
  for (const [index, part] of parts.entries()) {
    const otherPart = otherParts[index];
    if (otherPart === undefined) return 1;
    if (part !== otherPart) return compareParts(part, otherPart);
  }
  return -1;
}

// Numbers come before words.
function compareParts(one: string, other: string): number {
  const isNumber = /^\d+$/.test(one);
  const isOtherNumber = /^\d+$/.test(other);
  if (isNumber !== isOtherNumber) return isNumber ? -1 : 1;
  return isNumber ? compare(BigInt(one), BigInt(other)) : compare(one, other);
}

function compare<Value extends bigint | string>(one: Value, other: Value): number {
  if (one === other) return 0;
  return one < other ? -1 : 1;
}
