import { NEWEST_KUBERNETES } from '../../flux/versions/kubernetes.js';
import { compileRange } from '../../syntax/semver-match.js';
import { parseVersion } from '../../syntax/semver.js';
import { MODELS_VERSION } from '../api/models.js';

const MAX_PATCH = 40;

/**
 * The version to render a chart for, as `v1.34.0`. What `given` leaves open is chosen to meet the chart's range, so
 * that a failure is certain. Undefined when no version can.
 */
export function kubeVersionFor(range: string | undefined, given: string | undefined): string | undefined {
  const isInRange = range ? compileRange(range) : () => true;
  for (const candidate of candidatesFor(given)) {
    const version = parseVersion(candidate);
    if (version && isInRange?.(version)) return candidate;
  }
  return undefined;
}

function* candidatesFor(given: string | undefined): Iterable<string> {
  const [, major = '1', minor, rest] = /^v?(\d+)\.(\d+)(\.\d.*)?/.exec(given ?? '') ?? [];
  if (rest) {
    yield `v${major}.${minor}${rest}`;
    return;
  }
  const usual = Number(MODELS_VERSION.split('.')[1]);
  const all = Array.from({ length: Number(NEWEST_KUBERNETES.split('.')[1]) + 1 }, (_, index) => index);
  const minors = minor ? [Number(minor)] : all.sort((one, other) => Math.abs(one - usual) - Math.abs(other - usual));
  for (const one of minors) {
    for (let patch = 0; patch <= MAX_PATCH; patch++) yield `v${major}.${one}.${patch}`;
  }
}
