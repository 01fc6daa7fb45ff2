import { newestEntry } from '../flux/history.js';
import { isBetaVersion, kindOf } from '../flux/kinds.js';
import { isBusy } from '../flux/status.js';
import { asRelease } from '../flux/views/helm-release.js';
import { fingerprint } from '../syntax/digest.js';
import type { Reviewed } from './write-plan.js';

/**
 * Whether Flux will upgrade for a post-renderer edit by itself. A force request in the same write is used up by that
 * upgrade; one that follows the write would come too late and cause a second.
 */
export function fluxUpgradesUnaided({ old, result }: Pick<Reviewed, 'old' | 'result'>): boolean {
  if (kindOf(old) !== 'HelmRelease') return false;
  const before = asRelease(old).spec;
  const after = asRelease(result).spec;
  if (fingerprint(before.values) !== fingerprint(after.values)) return true;
  // No version of Flux tracks it.
  if (before.postRenderStrategy !== after.postRenderStrategy) return false;
  // helm-controller 1.5 names the action in the history, and is the first to lose no edit.
  if (newestEntry(old)?.action !== undefined) return true;

  // API version v2 came with 1.0, which tracks post-renderers but loses an edit made while it is at work.
  const { observedGeneration = 0, observedPostRenderersDigest } = asRelease(old).status;
  const reconciledAsV2 = observedGeneration > 0 && !isBetaVersion(old);
  const tracksEdits = reconciledAsV2 || observedPostRenderersDigest !== undefined;
  return tracksEdits && !isBusy(old);
}
