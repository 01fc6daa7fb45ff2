import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { settingKeyFor, typeOf } from '../../model/applied.js';
import type { BuiltObject } from '../../model/build.js';
import type { ObjectChange } from '../../model/change.js';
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
      const lost = lossOf(change);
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
export function lossOf(change: ObjectChange): string | undefined {
  return change.before && verbOf(change) ? lostWith(change.before) : undefined;
}

/** Where the object's own file may be untouched, as a clause. */
function causeOf(change: ObjectChange, all: readonly ObjectChange[]): string {
  const { before, after, fate } = change;
  if (!before || before.rendering || isForcedOut(change)) return '';
  if (after && fate === 'recreated') {
    return `, since it moves from ${typeOf(before.applier.value).kind} ${nameOf(before.applier.value)} to ${nameOf(after.applier.value)}`;
  }
  const isFromSameFile = (other: BuiltObject | undefined): boolean =>
    other?.file !== undefined && other.file.path === before.file?.path && other.value.kind === before.value.kind;
  const [renamed, second] = all.filter((other) => !other.before && isFromSameFile(other.after));
  if (after || !renamed?.after || second) return '';
  const { value } = renamed.after;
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
