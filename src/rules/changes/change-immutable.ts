import { asRelease } from '../../flux/views/helm-release.js';
import { settingKeyFor, typeOf } from '../../model/applied.js';
import type { Build, BuiltObject } from '../../model/build.js';
import type { ObjectChange } from '../../model/change.js';
import { type Doubt, doubtOnState } from '../../model/doubt.js';
import { storageKeyOf } from '../../model/object-id.js';
import type { ChangeRule } from '../../model/rule.js';
import { startsWithPath } from '../../syntax/json-tree.js';
import { valueAt } from '../../syntax/json.js';
import { definitionUpdateOf } from './definition-updates.js';
import { isReplaced, type RefusedChange, refusedChanges } from './refused-changes.js';

const REVERT = doubtOnState('it goes back to what Git had before, and passes if Flux failed on the edit since');
const WITHOUT_HISTORY = 'if this reverts an edit that Flux failed on, pass the commit that it last applied as --base';

export const changeImmutable: ChangeRule = {
  id: 'change-immutable',
  summary: "A change to a field that the API server keeps fixed, such as a workload's selector",
  severity: 'deny',
  needs: 'change',
  *check({ objects, pasts, after: build }) {
    const reported = new Set<BuiltObject>();
    for (const change of objects) {
      const { before, after } = change;
      const first = refusalOf(change);
      if (!before || !after || !first || reported.has(before)) continue;
      reported.add(before);
      const past = pasts.get(storageKeyOf(before.value));
      const ownDoubt =
        first.needsServerSide && after.rendering ? doubtOnState('where Helm applies server-side') : first.doubt;
      const doubt =
        past === 'reverted'
          ? REVERT
          : (ownDoubt ?? doubtAbout(change, before, after) ?? doubtAboutDefinition(before, after, build));
      const failing = after.rendering ? 'upgrade' : typeOf(after.applier.value).kind;
      const advice = [
        first.advice ?? adviceOnReplacing(after),
        ...(past === 'cut-off' && !doubt ? [WITHOUT_HISTORY] : []),
      ];
      const message = `${first.cause}, so the ${failing} fails; ${advice.join('; ')}`;
      yield { object: after, field: first.field, message, doubt };
    }
  },
};

/** The first thing that the API server refuses, if Flux sends it. */
export function refusalOf({ before, after, fate, fields, hold }: ObjectChange): RefusedChange | undefined {
  if (!before || !after || fate === 'recreated' || isReplaced(before, after)) return undefined;
  // Helm deletes a hook before it makes it again.
  if (after.rendering?.role === 'hook' || hold?.cause === 'annotation') return undefined;
  // An upgrade that leaves a file of `crds/` alone cannot fail on it.
  if (after.rendering?.role === 'definition' && fate === 'waits') return undefined;
  // What differs at each render is not among the fields.
  const isSteady = ({ part }: RefusedChange): boolean =>
    fields.some(({ field }) => startsWithPath(field, part) || startsWithPath(part, field) || field[0] === 'stringData');
  return refusedChanges(before.value, after.value).find(isSteady);
}

function doubtAboutDefinition(before: BuiltObject, { rendering }: BuiltObject, build: Build): Doubt | undefined {
  if (rendering?.role !== 'definition') return undefined;
  const { update } = definitionUpdateOf(before.rendering?.release, rendering.release, build);
  return update === 'always'
    ? undefined
    : doubtOnState('unless the release was installed before Flux 2.8, and skips crds/');
}

function adviceOnReplacing(object: BuiltObject): string {
  if (object.rendering) return 'keep it, give the object a new name, or delete the object by hand first';
  return `keep it, give the object a new name, or annotate it with ${settingKeyFor(object, 'force')}: enabled`;
}

function doubtAbout({ fate, hold }: ObjectChange, before: BuiltObject, after: BuiltObject): Doubt | undefined {
  // Flux's dry run has the ignored fields too.
  const isSent = hold?.cause === 'ignore-rule' && !after.rendering;
  if (fate === 'waits' && !isSent) return doubtOnState('once the change reaches it');
  if (before.rendering?.doubt) return before.rendering.doubt;
  if (valueAt(before.value, 'spec', 'ttlSecondsAfterFinished') !== undefined)
    return doubtOnState('unless the Job is gone by then');
  if (valueAt(before.value, 'spec', 'suspend') === true) return doubtOnState('a suspended Job takes some changes');
  const { upgrade } = asRelease(after.rendering?.release.definition.value).spec;
  if (upgrade.remediation.strategy === 'uninstall')
    return doubtOnState('Flux may then uninstall the release and install it anew');
  return upgrade.force ? doubtOnState('upgrade.force is set, but Helm does not delete an object for it') : undefined;
}
