import { annotationOf } from '../../flux/metadata.js';
import type { ObjectRule } from '../../model/rule.js';
import { isFragment } from '../unfinished.js';
import { flux1AnnotationsOf, isFoundUnaided, TOP_ALIAS } from './flux1-images.js';

export const flux1AliasUnmatched: ObjectRule = {
  id: 'flux1-alias-unmatched',
  summary: 'A Flux 1 mapping or tag filter has an alias that matches no image',
  severity: 'warn',
  kinds: ['Flux1HelmRelease'],
  *check(subject) {
    if (isFragment(subject)) return;
    const { object } = subject;
    for (const { field, role, alias } of flux1AnnotationsOf(subject)) {
      const partner = `repository.fluxcd.io/${alias}`;
      if (annotationOf(object, partner) !== undefined) continue;
      if (role === 'registry' || role === 'tag') {
        yield { field, message: `Flux 1 drops a ${role} mapping that has no repository mapping; add ${partner}` };
      } else if (role === 'filter' && !isFoundUnaided(object, alias)) {
        const fix = isFoundUnaided(object, TOP_ALIAS)
          ? `the image at the top of the values is "${TOP_ALIAS}"`
          : 'use the key of spec.values that holds the image';
        yield { field, message: `the filter's alias matches no image; ${fix}, or add ${partner}` };
      }
    }
  },
};
