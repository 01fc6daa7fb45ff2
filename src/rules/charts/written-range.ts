import { fieldOf } from '../../flux/view.js';
import { asRepository } from '../../flux/views/git-repository.js';
import type { Subject } from '../../model/subject.js';
import type { FieldPath } from '../../syntax/json.js';
import { refFieldsOf } from '../git/ref-fields.js';
import { settled } from '../unfinished.js';
import { chartOf } from './chart-spec.js';

/** The version that Flux will read as a semver range, if the object has one. */
export function versionRangeOf(subject: Subject): { field: FieldPath; text: string } | undefined {
  if (subject.kind === 'GitRepository') {
    const { ref } = asRepository(subject.object).spec;
    const text = settled(subject, ref.semver);
    return text && refFieldsOf(subject.object)[0] === 'semver' ? { field: fieldOf(ref, 'semver'), text } : undefined;
  }
  const { spec, source, version } = chartOf(subject);
  return version && source === 'repository' ? { field: fieldOf(spec, 'version'), text: version } : undefined;
}
