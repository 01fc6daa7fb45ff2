import { POST_RENDERERS_DIGEST, POST_RENDERERS_SEEN } from '../flux/annotations.js';
import { isBetaVersion } from '../flux/kinds.js';
import { annotationOf } from '../flux/metadata.js';
import { hasTooManyPostRenderers, MAX_POST_RENDERER_ENTRIES, postRenderersDigest } from '../flux/post-renderers.js';
import { isBusy, isUpgrading } from '../flux/status.js';
import { isOwnWrite } from '../review/request.js';
import { type JsonObject, numberAt, stringAt } from '../syntax/json.js';
import { forgive, owe } from './owed-upgrade.js';
import { forceUpgrade } from './reconcile-request.js';
import type { Stamp, StampContext } from './stamp.js';

export const postRenderers: Stamp = {
  id: 'post-renderers',
  kinds: ['HelmRelease'],
  switches: ['postRenderers'],
  apply(context) {
    const { draft, request } = context;
    const { oldObject } = request;
    if (hasTooManyPostRenderers(draft.object)) {
      const message = `there are more than ${MAX_POST_RENDERER_ENTRIES} entries, so no digest is stamped; merge some`;
      return context.report('warn', { field: ['spec', 'postRenderers'], message });
    }
    const digest = postRenderersDigest(draft.object);
    draft.annotate(POST_RENDERERS_DIGEST, digest);

    // Where Flux tracks nothing, a first post-renderer added in an outage would look like one from before the install.
    const seen = annotationOf(oldObject, POST_RENDERERS_SEEN) !== undefined;
    const marked = digest === undefined && (seen || (isOwnWrite(request) && isBetaVersion(draft.object)));
    draft.annotate(POST_RENDERERS_SEEN, marked ? 'none' : undefined);
    if (!oldObject) return;

    const stamped = annotationOf(oldObject, POST_RENDERERS_DIGEST);
    const sameSpec = draft.object.spec === oldObject.spec;
    const edited = !sameSpec && (hasTooManyPostRenderers(oldObject) || digest !== postRenderersDigest(oldObject));
    if (edited) followEdit(context, oldObject, digest);
    else if (digest !== stamped && (stamped !== undefined || seen)) repair(context, oldObject, digest);
  },
};

function followEdit(context: StampContext, release: JsonObject, digest: string | undefined): void {
  if (digest === undefined || digest !== observedDigest(release)) return demandUpgrade(context, digest);
  // Back to what Flux has observed; but an upgrade that is running may be deploying the edit in between.
  if (isUpgrading(release)) owe(context, 'post-renderers');
  else forgive(context, 'post-renderers');
}

/** The edit was stored while fluxgate was down, so Flux has had time to act on it. */
function repair(context: StampContext, release: JsonObject, digest: string | undefined): void {
  if (!fluxTracksDigest(release)) return demandUpgrade(context, digest);
  if (digest === observedDigest(release)) return;
  if (isBusy(release)) owe(context, 'post-renderers', { runningUpgradePays: true });
  else demandUpgrade(context, digest);
}

function demandUpgrade(context: StampContext, digest: string | undefined): void {
  owe(context, 'post-renderers');
  forceUpgrade(context, `post-renderers ${digest}`);
}

function observedDigest(release: JsonObject): string | undefined {
  return stringAt(release, 'status', 'observedPostRenderersDigest');
}

// API version v2 and the tracking both came with helm-controller 1.0.
function fluxTracksDigest(release: JsonObject): boolean {
  if (observedDigest(release) !== undefined) return true;
  return numberAt(release, 'status', 'observedGeneration') !== undefined && !isBetaVersion(release);
}
