import { fieldOf } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { ObjectRule } from '../../model/rule.js';
import { type FieldPath, formatField, isObject, type Json, valueAt } from '../../syntax/json.js';
import { valuesReferencesOf } from './values-references.js';

export const valuesInlineWins: ObjectRule = {
  id: 'values-inline-wins',
  summary: 'spec.values replaces or blocks the value that a targetPath sets',
  severity: 'warn',
  kinds: ['HelmRelease'],
  *check(subject) {
    const { values } = asRelease(subject.object).spec;
    if (!values) return;
    let isFirst = true;
    for (const { entry, target, optional } of valuesReferencesOf(subject)) {
      if (!target) continue;
      const message = clash(values, target, isFirst);
      if (message) yield { field: fieldOf(entry, 'targetPath'), message };
      isFirst &&= optional;
    }
  },
};

/**
 * Flux merges `spec.values` in before each targetPath and once more at the end. A value outlasts that only if it was
 * written into a part of `spec.values` itself: any list, or for the first targetPath any nested map.
 */
function clash(values: Json, target: FieldPath, isFirst: boolean): string | undefined {
  let parent: Json | undefined = values;
  let writesThrough = false;
  for (const [depth, step] of target.entries()) {
    const here = (): string => formatField(['spec', 'values', ...target.slice(0, depth)]);
    const isIndex = typeof step === 'number';
    if (isIndex ? !Array.isArray(parent) : !isObject(parent)) {
      // Helm replaces a list's entry of the wrong type, and fails on a map's.
      if (typeof target[depth - 1] === 'number' && (!isIndex || parent === null)) return undefined;
      return `${here()} is not a ${isIndex ? 'list' : 'map'}, so the path cannot be set; remove or correct it`;
    }

    const child: Json | undefined = valueAt(parent, step);
    if (child === undefined) {
      return isIndex && !writesThrough
        ? `the list at ${here()} is merged last and drops the added entry; give it an entry ${step}`
        : undefined;
    }
    writesThrough ||= isIndex || (isFirst && isObject(child) && depth < target.length - 1);
    parent = child;
  }
  if (writesThrough) return undefined;
  return `${formatField(['spec', 'values', ...target])} is merged last and replaces this value; remove it there`;
}
