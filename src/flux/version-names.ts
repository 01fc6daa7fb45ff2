import { parseVersion } from '../syntax/semver.js';

/** `2.8` for `v2.8.3`. Undefined for what is no version of Flux. */
export function fluxVersionIn(written: string): string | undefined {
  return minorIn(written, '2');
}

/** Whole where it is written so: a chart may ask for the patch number, and trip over a vendor's suffix. */
export function kubeVersionIn(written: string): string | undefined {
  const minor = minorIn(written, '1');
  return minor && parseVersion(written) ? written : minor;
}

function minorIn(written: string, major: string): string | undefined {
  const minor = /^v?(\d\.\d+)(?:[.+-].*)?$/.exec(written)?.[1];
  return minor?.startsWith(major) ? minor : undefined;
}
