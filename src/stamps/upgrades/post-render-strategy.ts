import { POST_RENDER_STRATEGY } from '../../flux/annotations.js';
import { annotationOf } from '../../flux/metadata.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { annotate, baseline, decision } from '../../model/decision.js';
import type { Stamp } from '../../model/stamp.js';
import { takesBaseline } from './baseline.js';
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
    // Without a stamp for its absence, a first one set in an outage would look like one from before the install.
    const isStamped = strategy !== UNSET || stamped !== undefined || takesBaseline(input);
    const stamp = annotate(POST_RENDER_STRATEGY, isStamped ? strategy : undefined);

    const edited = release !== undefined && strategy !== strategyOf(release);
    const editedInOutage = stamped !== undefined && strategy !== stamped;
    if (edited || editedInOutage) {
      const upgrade = requestUpgrade(input, 'post-render-strategy', 'its postRenderStrategy changed');
      return { ...upgrade, edits: [stamp, ...upgrade.edits] };
    }
    if (strategy === UNSET) return baseline(decision('unused', 'it sets no postRenderStrategy', [stamp]));
    if (stamped === undefined) {
      return decision('recorded', 'its postRenderStrategy is seen for the first time', [stamp]);
    }
    return decision('current', 'its postRenderStrategy is as stamped', [stamp]);
  },
};

function strategyOf(release: unknown): string {
  return asRelease(release).spec.postRenderStrategy || UNSET;
}
