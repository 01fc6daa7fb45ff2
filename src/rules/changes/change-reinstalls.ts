import { nameOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { isResourceSet, OPERATOR } from '../../flux/resource-set.js';
import type { BuildFault, BuiltKustomization } from '../../model/build.js';
import type { ClusterChange, Reinstall } from '../../model/change.js';
import { idOf } from '../../model/object-id.js';
import type { ChangeRule } from '../../model/rule.js';
import { valueAt } from '../../syntax/json.js';
import { append, someOf } from '../../syntax/lists.js';

export const changeReinstalls: ChangeRule = {
  id: 'change-reinstalls',
  summary: 'A release is uninstalled and installed again, since it or its Kustomization is renamed or moved',
  severity: 'warn',
  needs: 'change',
  *check(change) {
    const moved = new Map<BuiltKustomization, Reinstall[]>();
    for (const reinstall of change.reinstalls) {
      if (reinstall.cause === 'applier') append(moved, reinstall.before.definition.applier, reinstall);
      else yield ofRelease(reinstall);
    }
    for (const [applier, reinstalls] of moved) yield* ofApplier(applier, reinstalls, change);
  },
};

function* ofApplier(
  old: BuiltKustomization,
  reinstalls: readonly Reinstall[],
  change: ClusterChange,
): Iterable<BuildFault> {
  const definition = reinstalls[0]?.after.definition;
  if (!definition) return;
  const isGone = change.successorOf(old) === undefined;
  const names = someOf(reinstalls.map(({ after }) => nameOf(after.definition.value)));
  const cause = `${idOf(old.value).kind} ${nameOf(old.value)} ${isGone ? 'is deleted and ' : ''}prunes HelmRelease ${names}`;
  const effect = `which may be uninstalled before ${idOf(definition.applier.value).kind} ${nameOf(definition.applier.value)} installs it again`;
  const first = isGone && valueAt(old.value, 'spec', 'deletionPolicy') ? 'deletionPolicy: Orphan' : 'prune: false';
  const keeping = isResourceSet(old.value)
    ? `the annotation ${OPERATOR}/prune: disabled on ${names}`
    : `${first} on ${nameOf(old.value)}`;
  const message = `${cause}, ${effect}; first merge ${keeping}, and then this change`;
  yield { object: (isGone && definition.applier.definition) || definition, field: ['metadata', 'name'], message };
}

function ofRelease({ before, after, cause }: Reinstall): BuildFault {
  const { definition: object } = after;
  const { name, namespace, storageNamespace } = releaseTargetOf(before.definition.value);
  const effect = `Flux uninstalls the release ${name} and installs it anew`;
  if (cause === 'renamed') {
    const kept = `releaseName: ${name}, targetNamespace: ${namespace} and storageNamespace: ${storageNamespace}`;
    const remedy = `first merge suspend: true on the old one, and then this change with ${kept}`;
    return {
      object,
      field: ['metadata', 'name'],
      message: `this replaces HelmRelease ${nameOf(before.definition.value)}, so ${effect}; ${remedy}`,
    };
  }
  if (cause === 'defaultName') {
    const newName = releaseTargetOf(object.value).name;
    const reason = `targetNamespace is part of the default name, which becomes ${newName}`;
    return {
      object,
      field: ['spec', 'targetNamespace'],
      message: `${reason}, so ${effect}; set releaseName: ${name} to keep it`,
    };
  }
  const remedy =
    'to keep its data, first merge the annotation helm.sh/resource-policy: keep on what holds it, and then this change';
  const field = cause === 'chart' && !after.chart?.spec ? 'chartRef' : cause;
  return {
    object,
    field: ['spec', field],
    message: `with another ${cause === 'chart' ? "chart's name" : cause}, ${effect}; ${remedy}`,
  };
}
