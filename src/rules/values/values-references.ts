import type { Subject } from '../../model/subject.js';
import { type FieldPath, valueAt } from '../../syntax/json.js';
import { parseSetPath } from '../../syntax/set-path.js';
import { entryFields } from '../limits.js';
import { settledStringAt } from '../unfinished.js';

/** A `valuesFrom` entry. A string is undefined where it is not known: of a wrong type, or still to be substituted. */
export interface ValuesReference {
  readonly field: FieldPath;
  readonly kind: string | undefined;
  readonly name: string | undefined;
  readonly key: string | undefined;
  /** Empty when the data is a whole values document. */
  readonly targetPath: string | undefined;
  readonly optional: boolean;
  /** The data bypasses Helm's `--set` syntax. */
  readonly literal: boolean;
}

export function valuesReferencesOf(subject: Subject): ValuesReference[] {
  return entryFields(subject.object, 'spec', 'valuesFrom').map((field) => {
    const read = (name: string, byDefault?: string): string | undefined =>
      valueAt(subject.object, ...field, name) ? settledStringAt(subject, ...field, name) : byDefault;
    return {
      field,
      kind: read('kind'),
      name: read('name'),
      key: read('valuesKey', 'values.yaml'),
      targetPath: read('targetPath', ''),
      optional: valueAt(subject.object, ...field, 'optional') === true,
      literal: valueAt(subject.object, ...field, 'literal') === true,
    };
  });
}

// The CRD's limit.
export const MAX_TARGET_PATH_LENGTH = 250;

/** Where the entry puts its data, if it has a `targetPath` that works. */
export function targetOf({ targetPath }: ValuesReference): FieldPath | undefined {
  if (!targetPath || targetPath.length > MAX_TARGET_PATH_LENGTH) return undefined;
  const steps = parseSetPath(targetPath);
  return 'error' in steps ? undefined : steps;
}
