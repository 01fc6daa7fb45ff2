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
