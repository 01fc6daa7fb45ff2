import { PATH_PREFIX } from '../../flux/annotations.js';
import { annotationField, annotationOf } from '../../flux/metadata.js';
import { imageMappingsOf } from '../../flux/path-annotations.js';
import type { ObjectRule } from '../../model/rule.js';
import { mayBeSubstituted } from '../unfinished.js';

export const pathSyntax: ObjectRule = {
  id: 'path-syntax',
  summary: 'A path annotation is malformed or leads outside the values and the chart version',
  severity: 'deny',
  kinds: ['HelmRelease'],
  *check(subject) {
    for (const { alias, path } of imageMappingsOf(subject.object)) {
      const text = annotationOf(subject.object, PATH_PREFIX + alias);
      if (!path || !('error' in path) || mayBeSubstituted(subject, text)) continue;
      yield { field: annotationField(PATH_PREFIX + alias), message: path.error, evidence: text };
    }
  },
};
