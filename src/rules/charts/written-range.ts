import type { Subject } from '../../model/subject.js';
import type { FieldPath } from '../../syntax/json.js';
import { refFieldsOf } from '../git/ref-fields.js';
import { settledStringAt } from '../unfinished.js';
import { chartSpecOf } from './chart-spec.js';

/** The version that Flux will read as a semver range, if the object has one. */
export function versionRangeOf(subject: Subject): { field: FieldPath; text: string } | undefined {
  if (subject.kind === 'GitRepository') {
    const field = ['spec', 'ref', 'semver'];
    const text = settledStringAt(subject, ...field);
    return text && refFieldsOf(subject.object)[0] === 'semver' ? { field, text } : undefined;
  }
  const { field, source, version } = chartSpecOf(subject);
  return version && source === 'repository' ? { field: [...field, 'version'], text: version } : undefined;
}
