import { asRelease } from '../../flux/views/helm-release.js';
import { hasSetting, isForced } from '../../model/applied.js';
import type { BuiltObject } from '../../model/build.js';
import type { ObjectChange } from '../../model/change.js';
import { type Doubt, doubtOnState } from '../../model/doubt.js';
import type { ChangeRule } from '../../model/rule.js';
import { startsWithPath } from '../../syntax/json-tree.js';
import { valueAt } from '../../syntax/json.js';
import { type RefusedChange, refusedChanges } from './refused-changes.js';

export const changeImmutable: ChangeRule = {
  id: 'change-immutable',
  summary: "A change to a field that the API server keeps fixed, such as a workload's selector",
  severity: 'deny',
  needs: 'change',
  *check({ objects }) {
    for (const change of objects) {
      const { before, after, fate, fields } = change;
      if (!before || !after || fate === 'recreated' || isForced(after)) continue;
      // Helm deletes a hook before it makes it again.
      if (after.rendering?.role === 'hook' || hasSetting(after, 'ssa', 'ifnotpresent')) continue;
      // An upgrade that leaves a file of `crds/` alone cannot fail on it.
      if (after.rendering?.role === 'definition' && fate === 'waits') continue;
      // What differs at each render is not among the fields.
      const isSteady = ({ part }: RefusedChange): boolean =>
        fields.some(
          ({ field }) => startsWithPath(field, part) || startsWithPath(part, field) || field[0] === 'stringData',
        );
      const first = refusedChanges(before.value, after.value).find(isSteady);
      if (!first) continue;
      const mayPassHelm = first.needsServerSide && after.rendering;
      const doubt = mayPassHelm
        ? doubtOnState('where Helm applies server-side')
        : (first.doubt ?? doubtAbout(change, before, after));
      const failing = after.rendering ? 'upgrade' : 'Kustomization';
      const message = `${first.cause}, so the ${failing} fails; ${first.advice ?? adviceOnReplacing(after)}`;
      yield { object: after, field: first.field, message, doubt };
    }
  },
};

function adviceOnReplacing({ rendering }: BuiltObject): string {
  if (rendering) return 'keep it, give the object a new name, or delete the object by hand first';
  return 'keep it, give the object a new name, or annotate it with kustomize.toolkit.fluxcd.io/force: enabled';
}

function doubtAbout({ fate }: ObjectChange, before: BuiltObject, after: BuiltObject): Doubt | undefined {
  if (fate === 'waits') return doubtOnState('once the change reaches it');
  if (before.rendering?.doubt) return before.rendering.doubt;
  if (valueAt(before.value, 'spec', 'ttlSecondsAfterFinished') !== undefined)
    return doubtOnState('unless the Job is gone by then');
  if (valueAt(before.value, 'spec', 'suspend') === true) return doubtOnState('a suspended Job takes some changes');
  const { upgrade } = asRelease(after.rendering?.release.definition.value).spec;
  if (upgrade.remediation.strategy === 'uninstall')
    return doubtOnState('Flux may then uninstall the release and install it anew');
  return upgrade.force ? doubtOnState('upgrade.force is set, but Helm does not delete an object for it') : undefined;
}
