import { doubtOnState } from '../../model/doubt.js';
import { isSuspended } from '../../flux/metadata.js';
import type { BuiltObject } from '../../model/build.js';
import { formatId, type ObjectId } from '../../model/object-id.js';
import type { FieldPath } from '../../syntax/json.js';
import { DoesNotBuild } from '../stop.js';

const SUSPENDED = doubtOnState('the source is suspended');

/** Flux makes no artifact of a source. Clusters share this, so it names the object and does not hold it. */
export class SourceFails extends Error {
  constructor(
    readonly source: ObjectId,
    readonly field: FieldPath,
    message: string,
  ) {
    super(message);
  }

  /** For an object from outside Git, the place is the reference to it. */
  at(object: BuiltObject | undefined): DoesNotBuild {
    const { source, field, message } = this;
    const cause = 'source-fails';
    if (!object) {
      return new DoesNotBuild({ cause, field: ['spec', 'sourceRef'], message: `in ${formatId(source)}, ${message}` });
    }
    return new DoesNotBuild({
      cause,
      object,
      field,
      message,
      doubt: isSuspended(object.value) ? SUSPENDED : undefined,
    });
  }
}

export function wayOut(source: ObjectId): string {
  return `pass --source ${formatId(source)}=DIR`;
}
