/** `1.34` from `v1.34.3-eks-1`; undefined for a text that starts with no version. */
export function minorVersionOf(text: string | undefined): string | undefined {
  return /^v?(\d+\.\d+)/.exec(text ?? '')?.[1];
}

/** Compares two versions such as `2.9` and `2.10`. */
export function isAtLeast(version: string, least: string): boolean {
  return version.localeCompare(least, 'en', { numeric: true }) >= 0;
}
