import { POST_RENDER_STRATEGY } from '../../flux/annotations.js';
import { annotationOf } from '../../flux/metadata.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { annotate, decision } from '../../model/decision.js';
import type { Stamp } from '../../model/stamp.js';
import { requestUpgrade } from './request-upgrade.js';

const UNSET = 'default';

/** `spec.postRenderStrategy` decides whether hooks are post-rendered, and is in none of Flux's digests. */
export const postRenderStrategy: Stamp = {
  id: 'post-render-strategy',
  kinds: ['HelmRelease'],
  switches: ['postRenderers'],
  decide(input) {
    const release = input.request.oldObject;
    const strategy = strategyOf(input.object);
    const stamped = annotationOf(release, POST_RENDER_STRATEGY);
    // A release that has never set the field gets no annotation.
    const used = strategy !== UNSET || stamped !== undefined;
    const stamp = annotate(POST_RENDER_STRATEGY, used ? strategy : undefined);

    const edited = release !== undefined && strategy !== strategyOf(release);
    const editedInOutage = stamped !== undefined && strategy !== stamped;
    if (edited || editedInOutage) {
      const upgrade = requestUpgrade(input, 'post-render-strategy', 'its postRenderStrategy changed');
      return { ...upgrade, edits: [stamp, ...upgrade.edits] };
    }
    if (!used) return decision('unused', 'it sets no postRenderStrategy', [stamp]);
    if (stamped === undefined)
      return decision('recorded', 'its postRenderStrategy is seen for the first time', [stamp]);
    return decision('current', 'its postRenderStrategy is as stamped', [stamp]);
  },
};

function strategyOf(release: unknown): string {
  return asRelease(release).spec.postRenderStrategy || UNSET;
}
