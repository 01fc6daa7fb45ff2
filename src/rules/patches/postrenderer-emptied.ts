import type { ObjectRule } from '../../model/rule.js';
import { isObject, listAt } from '../../syntax/json.js';
import { patchListsOf } from './entries.js';

export const postrendererEmptied: ObjectRule = {
  id: 'postrenderer-emptied',
  summary: 'A post-renderer should hold patches or images',
  severity: 'warn',
  kinds: ['HelmRelease'],
  *check({ object }) {
    for (const [index, renderer] of listAt(object, 'spec', 'postRenderers').entries()) {
      if (!isObject(renderer)) continue;
      const field = ['spec', 'postRenderers', index];
      if (!isObject(renderer.kustomize)) {
        yield {
          field,
          message: 'the post-renderer has no kustomize, so it changes nothing; put patches or images under kustomize',
        };
      } else if (
        [...patchListsOf(object), 'images'].every((list) => listAt(renderer, 'kustomize', list).length === 0)
      ) {
        const message =
          'the post-renderer changes nothing; add patches or images (v2 drops patchesJson6902 and patchesStrategicMerge)';
        yield { field: [...field, 'kustomize'], message };
      }
    }
  },
};
