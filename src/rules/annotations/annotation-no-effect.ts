import { PIN_VALUES, REFRESH_VALUES } from '../../flux/annotations.js';
import { KINDS } from '../../flux/kinds.js';
import { annotationField, annotationOf } from '../../flux/metadata.js';
import type { ObjectRule } from '../../model/rule.js';
import type { Subject } from '../../model/subject.js';
import { objectAt, valueAt } from '../../syntax/json.js';
import { keysOf } from '../../syntax/keys.js';
import { MAX_ENTRIES } from '../limits.js';
import { isFragment, mayBeSubstituted } from '../unfinished.js';
import { usageOf } from './user-annotations.js';

export const annotationNoEffect: ObjectRule = {
  id: 'annotation-no-effect',
  summary: "One of fluxgate's annotations is in a place, or has a value, where it does nothing",
  severity: 'warn',
  kinds: KINDS,
  *check(subject) {
    for (const key of keysOf(objectAt(subject.object, 'metadata', 'annotations')).slice(0, MAX_ENTRIES)) {
      const message = whyIdle(key, subject);
      if (message) yield { field: annotationField(key), message };
    }
    for (const key of keysOf(objectAt(subject.object, 'metadata', 'labels')).slice(0, MAX_ENTRIES)) {
      if (usageOf(key) && annotationOf(subject.object, key) === undefined) {
        yield { field: ['metadata', 'labels', key], message: 'this does nothing as a label; make it an annotation' };
      }
    }
  },
};

function whyIdle(key: string, subject: Subject): string | undefined {
  const usage = usageOf(key);
  if (!usage) return undefined;
  const value = valueAt(subject.object, ...annotationField(key));
  // In an overlay, null removes the annotation.
  if (value === null) return undefined;

  if (!usage.kinds.includes(subject.kind)) {
    const kind = subject.kind === 'Flux1HelmRelease' ? 'Flux 1 HelmRelease' : subject.kind;
    return `this does nothing on a ${kind}; move it to a Flux 2 ${usage.kinds.join(' or ')}`;
  }
  const isOff = value === 'false' && usage.on === 'true';
  if (usage.on && value !== usage.on && !isOff && !mayBeSubstituted(subject, value)) {
    return `this value does nothing; write the string "${usage.on}" or remove the annotation`;
  }
  if (key === REFRESH_VALUES && annotationOf(subject.object, PIN_VALUES) === undefined && !isFragment(subject)) {
    return `this does nothing while the values are not pinned; add ${PIN_VALUES}: "true" or remove it`;
  }
  return undefined;
}
