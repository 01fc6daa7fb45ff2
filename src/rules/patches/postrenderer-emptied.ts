import { fieldOf, isSet } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { ObjectRule } from '../../model/rule.js';
import { listAt } from '../../syntax/json.js';
import { patchListsOf } from './entries.js';

export const postrendererEmptied: ObjectRule = {
  id: 'postrenderer-emptied',
  summary: 'A post-renderer should hold patches or images',
  severity: 'warn',
  kinds: ['HelmRelease'],
  *check({ object }) {
    const lists = [...patchListsOf(object), 'images'];
    for (const renderer of asRelease(object).spec.postRenderers.filter(isSet)) {
      const { kustomize } = renderer;
      if (!kustomize) {
        const message =
          'the post-renderer has no kustomize, so it changes nothing; put patches or images under kustomize';
        yield { field: fieldOf(renderer), message };
      } else if (lists.every((list) => listAt(kustomize, list).length === 0)) {
        const message =
          'the post-renderer changes nothing; add patches or images (v2 drops patchesJson6902 and patchesStrategicMerge)';
        yield { field: fieldOf(renderer, 'kustomize'), message };
      }
    }
  },
};
