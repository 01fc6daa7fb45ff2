import { POST_RENDERERS_DIGEST, POST_RENDERERS_SEEN } from '../../flux/annotations.js';
import { helmRevision, isRolledBack, isUpgrading, lastAttemptLeftNoRevision } from '../../flux/history.js';
import { isBetaVersion } from '../../flux/kinds.js';
import { annotationOf } from '../../flux/metadata.js';
import { hasTooManyPostRenderers, MAX_POST_RENDERER_ENTRIES, postRenderersDigest } from '../../flux/post-renderers.js';
import { isBusy } from '../../flux/status.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { annotate, baseline, type Decision, decision } from '../../model/decision.js';
import type { Stamp, StampInput } from '../../model/stamp.js';
import type { JsonObject } from '../../syntax/json.js';
import { takesBaseline } from './baseline.js';
import { forgive, owe } from './debt.js';
import { requestUpgrade } from './request-upgrade.js';

const CAUSE = 'post-renderers';
const CHANGED = 'its post-renderers changed';

/** Stamps Flux's own digest of `spec.postRenderers`, and requests an upgrade when they change. */
export const postRenderers: Stamp = {
  id: 'post-renderers',
  kinds: ['HelmRelease'],
  switches: ['postRenderers'],
  decide(input) {
    const { object, request } = input;
    if (hasTooManyPostRenderers(object)) {
      const message = `there are more than ${MAX_POST_RENDERER_ENTRIES} entries, so no digest is stamped; merge some`;
      return {
        ...decision('failed', message),
        faults: [{ field: ['spec', 'postRenderers'], message, severity: 'warn' }],
      };
    }
    const digest = postRenderersDigest(object);
    // Without this, a first post-renderer added in an outage would look like one from before the install.
    const lostLast =
      input.cluster !== undefined && annotationOf(request.oldObject, POST_RENDERERS_DIGEST) !== undefined;
    const marksAbsence =
      digest === undefined && (wasSeenWithout(request.oldObject) || takesBaseline(input) || lostLast);
    const stamp = [
      annotate(POST_RENDERERS_DIGEST, digest),
      annotate(POST_RENDERERS_SEEN, marksAbsence ? 'none' : undefined),
    ];

    const upgrade = decideUpgrade(input, digest);
    if (upgrade.state === 'unused') return baseline({ ...upgrade, edits: stamp });
    return { ...upgrade, edits: [...stamp, ...upgrade.edits] };
  },
};

function decideUpgrade(input: StampInput, digest: string | undefined): Decision {
  const release = input.request.oldObject;
  if (release && isEdited(input.object, release, digest)) return followEdit(input, release, digest);

  const stamped = annotationOf(release, POST_RENDERERS_DIGEST);
  if (digest === undefined && stamped === undefined) return decision('unused', 'it has no post-renderers');
  if (digest === stamped) return decision('current', 'its post-renderers are as stamped');
  const seenBefore = stamped !== undefined || wasSeenWithout(release);
  if (!release || !seenBefore) return decision('recorded', 'its post-renderers are seen for the first time');
  return repair(input, release, digest);
}

function isEdited(object: JsonObject, release: JsonObject, digest: string | undefined): boolean {
  if (object.spec === release.spec) return false;
  return hasTooManyPostRenderers(release) || digest !== postRenderersDigest(release);
}

function followEdit(input: StampInput, release: JsonObject, digest: string | undefined): Decision {
  const backToObserved = digest !== undefined && digest === observedDigest(release);
  // Flux also observes the digest of an upgrade that it rolls back, or that fails before Helm stores it.
  const isDeployed = backToObserved && !isRolledBack(release) && !lastAttemptLeftNoRevision(release);
  if (!isDeployed) return requestUpgrade(input, CAUSE, CHANGED);
  if (isUpgrading(release)) {
    return decision('waiting', 'an edit was undone, but the running upgrade may deploy it', owe(input, CAUSE));
  }
  return decision('recorded', 'an edit was undone before Flux acted on it', forgive(input, CAUSE));
}

/** The edit was stored while fluxgate was down, so Flux has had time to act on it. */
function repair(input: StampInput, release: JsonObject, digest: string | undefined): Decision {
  if (!fluxTracksDigest(release)) return requestUpgrade(input, CAUSE, CHANGED);
  const revision = helmRevision(release) ?? 0;
  const observed = digest === observedDigest(release);
  if (!observed && !isBusy(release)) return requestUpgrade(input, CAUSE, CHANGED);
  if (!observed) {
    return decision('waiting', `${CHANGED}, and Flux is at work on it`, owe(input, CAUSE, { after: revision }));
  }
  if (isRolledBack(release)) {
    // The failed upgrade and its rollback count as the first attempt.
    return decision('waiting', `${CHANGED}, and Flux rolled that back`, owe(input, CAUSE, { after: revision - 2 }));
  }
  if (lastAttemptLeftNoRevision(release)) return requestUpgrade(input, CAUSE, CHANGED);
  if (isBusy(release)) {
    // The newest revision holds the edit, and Flux may yet roll it back.
    return decision('waiting', `${CHANGED}, and Flux is at work on it`, owe(input, CAUSE, { after: revision - 1 }));
  }
  return decision('recorded', `${CHANGED}, and Flux has upgraded for that`);
}

function wasSeenWithout(release: unknown): boolean {
  return annotationOf(release, POST_RENDERERS_SEEN) !== undefined;
}

function observedDigest(release: JsonObject): string | undefined {
  return asRelease(release).status.observedPostRenderersDigest;
}

// API version v2 and the tracking both came with helm-controller 1.0.
function fluxTracksDigest(release: JsonObject): boolean {
  if (observedDigest(release) !== undefined) return true;
  return asRelease(release).status.observedGeneration !== undefined && !isBetaVersion(release);
}
