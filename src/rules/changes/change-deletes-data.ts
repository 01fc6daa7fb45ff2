import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { settingKeyFor, typeOf } from '../../model/applied.js';
import { type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import type { ObjectChange } from '../../model/change.js';
import { idOf } from '../../model/object-id.js';
import type { ChangeRule } from '../../model/rule.js';
import { valueAt } from '../../syntax/json.js';
import { isReplaced } from './refused-changes.js';

const LOST_WITH: Readonly<Partial<Record<string, string>>> = {
  '/Namespace': 'all that is in it',
  '/PersistentVolumeClaim': 'its volume, unless that is retained',
  '/PersistentVolume': 'its storage, unless that is retained',
  'apiextensions.k8s.io/CustomResourceDefinition': 'every object of its kind',
};

export const changeDeletesData: ChangeRule = {
  id: 'change-deletes-data',
  summary: 'Pruning or an uninstall deletes a namespace, a claim or a CRD',
  severity: 'warn',
  needs: 'change',
  *check({ objects }) {
    for (const change of objects) {
      const { before, after } = change;
      const lost = lossOf(change, objects);
      if (!before || !lost) continue;
      const { kind } = typeOf(before.value);
      const keeping = before.rendering
        ? 'helm.sh/resource-policy: keep'
        : `${settingKeyFor(before, 'prune')}: disabled`;
      const remedy = isForcedOut(change)
        ? 'leave its fixed fields as they are'
        : `first merge the annotation ${keeping} on it`;
      const message = `${before.rendering ? 'Helm' : 'Flux'} ${verbOf(change)} ${kind} ${nameOf(before.value)}, and with it ${lost}${causeOf(change, objects)}; to keep it, ${remedy}`;
      yield { object: after ?? before, field: ['metadata', 'name'], message };
    }
  },
};

/** The data that goes with the object, where the change deletes that. */
export function lossOf(change: ObjectChange, all: readonly ObjectChange[]): string | undefined {
  const { before } = change;
  const lost = before && verbOf(change) ? lostWith(before) : undefined;
  if (!before || !lost || !holdsPlaceholder(idOf(before.value))) return lost;
  // Its old name is unknown, so it may be the one that the same file makes now.
  return addedFromFileOf(before, all).length > 0 ? undefined : lost;
}

function addedFromFileOf({ file, value }: BuiltObject, all: readonly ObjectChange[]): BuiltObject[] {
  const added = all.flatMap(({ before, after }) => (before ? [] : (after ?? [])));
  return added.filter((other) => other.value.kind === value.kind && file && other.file?.path === file.path);
}

/** Where the object's own file may be untouched, as a clause. */
function causeOf(change: ObjectChange, all: readonly ObjectChange[]): string {
  const { before, after, fate } = change;
  if (!before || before.rendering || isForcedOut(change)) return '';
  if (after && fate === 'recreated') {
    return `, since it moves from ${typeOf(before.applier.value).kind} ${nameOf(before.applier.value)} to ${nameOf(after.applier.value)}`;
  }
  const [renamed, second] = addedFromFileOf(before, all);
  if (after || !renamed || second) return '';
  const { value } = renamed;
  return `, since its file now makes ${[namespaceOf(value), nameOf(value)].filter(Boolean).join('/')}`;
}

function lostWith({ value }: BuiltObject): string | undefined {
  const { group, kind } = typeOf(value);
  const deletesClaims = valueAt(value, 'spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted') === 'Delete';
  return kind === 'StatefulSet' && deletesClaims ? 'its claims' : LOST_WITH[`${group}/${kind}`];
}

function verbOf(change: ObjectChange): string | undefined {
  if (change.fate === 'deleted') return 'deletes';
  if (change.fate !== 'recreated') return undefined;
  return isForcedOut(change) ? 'deletes and makes anew' : 'may delete and make anew';
}

function isForcedOut({ before, after }: ObjectChange): boolean {
  return before !== undefined && after !== undefined && isReplaced(before, after);
}
