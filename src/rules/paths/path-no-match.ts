import { isChartVersionPath, mappedFieldsOf } from '../../flux/path-annotations.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { ObjectRule } from '../../model/rule.js';
import type { JsonPath } from '../../syntax/jsonpath.js';
import { isFragment, mayBeSubstituted } from '../unfinished.js';

export const pathNoMatch: ObjectRule = {
  id: 'path-no-match',
  summary: 'A path annotation selects no existing field',
  severity: 'warn',
  kinds: ['HelmRelease'],
  *check(subject) {
    if (isFragment(subject)) return;
    for (const { field, path, matches } of mappedFieldsOf(subject.object)) {
      if ('error' in matches || mayBeSubstituted(subject, path.text)) continue;
      if (matches.length === 0) {
        yield { field, message: `the path matches nothing; ${adviceOn(path, subject.object)}` };
      } else if (!isChartVersionPath(path) && matches.every(({ value }) => value === undefined)) {
        const message = 'the last key matches nothing and will be created; correct it, or give it a first value';
        yield { field, message };
      }
    }
  },
};

function adviceOn(path: JsonPath, object: unknown): string {
  const { chartRef, valuesFrom } = asRelease(object).spec;
  if (isChartVersionPath(path) && chartRef.name) {
    return 'with chartRef, set the version on the object that it names';
  }
  if (path.steps.some((step) => step.type === 'name' && /^\d+$/.test(step.name))) {
    return 'write a list position in brackets, as in [0]';
  }
  return valuesFrom.length > 0
    ? "valuesFrom is not searched, so put the field's parents in spec.values"
    : "correct it, or put the field's parents in spec.values";
}
