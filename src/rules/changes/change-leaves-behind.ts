import { nameOf } from '../../flux/metadata.js';
import { hasSetting, typeOf } from '../../model/applied.js';
import type { BuiltKustomization, BuiltObject } from '../../model/build.js';
import { storageKeyOf } from '../../model/object-id.js';
import type { ChangeRule } from '../../model/rule.js';
import { append, someOf } from '../../syntax/lists.js';

export const changeLeavesBehind: ChangeRule = {
  id: 'change-leaves-behind',
  summary: 'Objects that are removed from Git stay in the cluster, since their Kustomization does not prune',
  severity: 'warn',
  needs: 'change',
  *check(change) {
    const left = change.objects.flatMap(({ before, fate }) =>
      fate === 'left' && before && !before.rendering ? before : [],
    );
    const isLeft = new Set(left);
    const byApplier = new Map<BuiltKustomization, BuiltObject[]>();
    for (const object of left) {
      const { applier } = object;
      // The annotation says that it is meant. What a Kustomization holds that is itself left is no second cause.
      const hasOtherCause = applier.definition && applier.definition !== object && isLeft.has(applier.definition);
      const isSkipped = change
        .successorOf(applier)
        ?.objects.some(({ value }) => storageKeyOf(value) === storageKeyOf(object.value));
      if (!hasSetting(object, 'prune', 'disabled') && !isSkipped && !hasOtherCause) append(byApplier, applier, object);
    }
    for (const [applier, objects] of byApplier) {
      const names = someOf(objects.map(({ value }) => `${typeOf(value).kind} ${nameOf(value)}`));
      const definition = (change.successorOf(applier) ?? applier).definition;
      const message = `Kustomization ${nameOf(applier.value)} does not prune, so the cluster keeps ${names}; delete that by hand, or first merge prune: true`;
      yield { object: definition ?? objects[0], field: definition ? ['spec', 'prune'] : [], message };
    }
  },
};
