import type { ObjectRule } from '../../model/rule.js';
import { mayBeSubstituted } from '../unfinished.js';
import { dottedPathError, flux1AnnotationsOf, valueAtDottedPath } from './flux1-images.js';

export const flux1PathSyntax: ObjectRule = {
  id: 'flux1-path-syntax',
  summary: 'A Flux 1 image mapping is not a dotted path',
  severity: 'deny',
  kinds: ['Flux1HelmRelease'],
  *check(subject) {
    for (const { field, role, text } of flux1AnnotationsOf(subject)) {
      if (role === 'filter' || mayBeSubstituted(subject, text)) continue;
      const message = dottedPathError(text);
      // Values may really have a key such as `$`.
      if (message && typeof valueAtDottedPath(subject.object, text) !== 'string') {
        yield { field, message, evidence: text };
      }
    }
  },
};
