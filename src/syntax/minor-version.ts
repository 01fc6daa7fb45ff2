/** `1.34` from `v1.34.3-eks-1`; undefined for a text that starts with no version. */
export function minorVersionOf(text: string | undefined): string | undefined {
  return /^v?(\d+\.\d+)/.exec(text ?? '')?.[1];
}

/** Compares two versions such as `2.9` and `2.10`. */
export function isAtLeast(version: string, least: string): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  const [leastMajor = 0, leastMinor = 0] = least.split('.').map(Number);
  return major === leastMajor ? minor >= leastMinor : major > leastMajor;
}

export function nextMinorVersion(version: string): string {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return `${major}.${minor + 1}`;
}

/** Both ends are included, and have the same major version. */
export function minorVersionsBetween(first: string, last: string): string[] {
  const [major = 0, from = 0] = first.split('.').map(Number);
  const [, to = 0] = last.split('.').map(Number);
  return Array.from({ length: to - from + 1 }, (_, index) => `${major}.${from + index}`);
}
