import type { Kind } from '../../flux/kinds.js';
import { fieldOf } from '../../flux/view.js';
import { asImagePolicy } from '../../flux/views/image-policy.js';
import { asOciRepository } from '../../flux/views/oci-repository.js';
import type { Subject } from '../../model/subject.js';
import type { FieldPath } from '../../syntax/json.js';
import { gitRefOf, refFieldsOf } from '../git/ref-fields.js';
import { settled } from '../unfinished.js';
import { chartOf } from './chart-spec.js';

export const KINDS_WITH_RANGE: readonly Kind[] = [
  'HelmRelease',
  'HelmChart',
  'GitRepository',
  'OCIRepository',
  'ImagePolicy',
  'ImageUpdateAutomation',
];

export interface WrittenRange {
  readonly field: FieldPath;
  readonly text: string;
  /** A pattern chooses the tags that the range sees. */
  readonly isFiltered?: boolean;
}

/** The version that Flux will read as a semver range, if the object has one. */
export function versionRangeOf(subject: Subject): WrittenRange | undefined {
  switch (subject.kind) {
    case 'GitRepository':
    case 'ImageUpdateAutomation': {
      const ref = gitRefOf(subject);
      const text = settled(subject, ref.semver);
      return text && refFieldsOf(ref)[0] === 'semver' ? { field: fieldOf(ref, 'semver'), text } : undefined;
    }
    case 'OCIRepository': {
      const { ref } = asOciRepository(subject.object).spec;
      const text = settled(subject, ref.semver);
      return text && !ref.digest ? { field: fieldOf(ref, 'semver'), text, isFiltered: !!ref.semverFilter } : undefined;
    }
    case 'ImagePolicy': {
      const { policy, filterTags } = asImagePolicy(subject.object).spec;
      const text = settled(subject, policy.semver.range);
      return text ? { field: fieldOf(policy.semver, 'range'), text, isFiltered: !!filterTags.pattern } : undefined;
    }
    default: {
      const { spec, source, version } = chartOf(subject);
      return version && source === 'repository' ? { field: fieldOf(spec, 'version'), text: version } : undefined;
    }
  }
}
