import { PIN_VALUES, REFRESH_VALUES } from '../../flux/annotations.js';
import { KINDS } from '../../flux/kinds.js';
import { annotationField, annotationOf } from '../../flux/metadata.js';
import { fieldOf } from '../../flux/view.js';
import { asObject } from '../../flux/views/common.js';
import type { ObjectRule } from '../../model/rule.js';
import type { Subject } from '../../model/subject.js';
import { valueAt } from '../../syntax/json.js';
import { keysOf } from '../../syntax/keys.js';
import { limited } from '../limits.js';
import { isFragment, mayBeSubstituted } from '../unfinished.js';
import { usageOf } from './user-annotations.js';

export const annotationNoEffect: ObjectRule = {
  id: 'annotation-no-effect',
  summary: "One of fluxgate's annotations is in a place, or has a value, where it does nothing",
  severity: 'warn',
  kinds: KINDS,
  *check(subject) {
    const { metadata } = asObject(subject.object);
    for (const key of limited(subject, keysOf(metadata.annotations), fieldOf(metadata, 'annotations'))) {
      const message = whyIdle(key, subject);
      if (message) yield { field: annotationField(key), message };
    }
    for (const key of limited(subject, keysOf(metadata.labels), fieldOf(metadata, 'labels'))) {
      if (!usageOf(key) || annotationOf(subject.object, key) !== undefined) continue;
      const message = 'this does nothing as a label; make it an annotation';
      yield { field: [...fieldOf(metadata, 'labels'), key], message };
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
