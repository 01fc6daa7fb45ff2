import { contentOf } from '../../flux/view.js';
import { asRelease, type ValuesEntry } from '../../flux/views/helm-release.js';
import type { Subject } from '../../model/subject.js';
import type { FieldPath } from '../../syntax/json.js';
import { parseSetPath } from '../../syntax/set-path.js';
import { limited } from '../limits.js';
import { settled } from '../unfinished.js';

/** A `valuesFrom` entry. A string is undefined where it is not known: of a wrong type, or still to be substituted. */
export interface ValuesReference {
  /** As written, for a finding's field. */
  readonly entry: ValuesEntry;
  readonly kind: string | undefined;
  readonly name: string | undefined;
  readonly key: string | undefined;
  /** Empty when the data is a whole values document. */
  readonly targetPath: string | undefined;
  /** Where the entry puts its data, if it has a `targetPath` that works. */
  readonly target: FieldPath | undefined;
  readonly optional: boolean;
  /** The data bypasses Helm's `--set` syntax. */
  readonly literal: boolean;
}

export function valuesReferencesOf(subject: Subject): readonly ValuesReference[] {
  return subject.once(readReferences);
}

function readReferences(subject: Subject): ValuesReference[] {
  const { spec } = asRelease(subject.object);
  return limited(subject, spec.valuesFrom, ['spec', 'valuesFrom']).map((entry) => {
    const read = (key: 'kind' | 'name' | 'valuesKey' | 'targetPath', byDefault?: string): string | undefined =>
      contentOf(entry, key) ? settled(subject, entry[key]) : byDefault;
    const targetPath = read('targetPath', '');
    return {
      entry,
      kind: read('kind'),
      name: read('name'),
      key: read('valuesKey', 'values.yaml'),
      targetPath,
      target: targetOf(targetPath),
      optional: entry.optional === true,
      literal: entry.literal === true,
    };
  });
}

// The CRD's limit.
export const MAX_TARGET_PATH_LENGTH = 250;

function targetOf(targetPath: string | undefined): FieldPath | undefined {
  if (!targetPath || targetPath.length > MAX_TARGET_PATH_LENGTH) return undefined;
  const steps = parseSetPath(targetPath);
  return 'error' in steps ? undefined : steps;
}
