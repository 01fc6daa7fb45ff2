import type { Fault } from '../../model/finding.js';
import type { AnySubject } from '../../model/subject.js';
import type { FieldPath } from '../../syntax/json.js';

/** What a custom rule demands of an object, whatever its kind. */
export interface Condition {
  readonly summary: string;
  readonly readsUser: boolean;
  check(subject: AnySubject): Iterable<Fault>;
  causeOf(fault: Fault, subject: AnySubject): Cause;
}

export interface Cause {
  /** The narrowest field to blame. */
  readonly field: FieldPath;
  /** The fields in which another value could take the fault away. */
  readonly restsOn: readonly FieldPath[];
}
