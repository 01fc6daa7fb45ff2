import { annotationOf } from '../../flux/metadata.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { BuiltObject } from '../../model/build.js';
import type { Action, Fate, ObjectChange } from '../../model/change.js';
import type { BuiltRelease } from '../../model/release.js';
import { definitionUpdateOf } from '../../rules/changes/definition-updates.js';
import { isReplaced } from '../../rules/changes/refused-changes.js';
import { type FieldChange, fieldChanges } from '../../syntax/field-changes.js';
import type { Noise } from './noise.js';
import type { ReleasePlanner } from './release-plans.js';
import { type Sides } from './sides.js';

/** The objects that are added, changed, removed or made anew. What one side could not build is left out. */
export function objectChanges(sides: Sides, planner: ReleasePlanner, noise: Noise): ObjectChange[] {
  const changes: ObjectChange[] = [];
  for (const after of sides.after.objects.values()) {
    const before = sides.before.object(after);
    if (!before && sides.before.unbuiltAbove(after)) continue;
    const all = before ? changedFields(before, after) : [];
    const fields = all.length > 0 && before ? noise.edits(all, before, after) : all;
    const fate = fateOf(before, after, sides, planner);
    if (before ? fields.length > 0 || fate === 'recreated' : !noise.comesAndGoes(after, 'after'))
      changes.push({ before, after, fate, fields });
  }
  for (const before of sides.before.objects.values()) {
    if (sides.after.object(before) || sides.after.unbuiltAbove(before) || noise.comesAndGoes(before, 'before'))
      continue;
    changes.push({ before, after: undefined, fate: removalOf(before, sides, planner), fields: [] });
  }
  return changes;
}

/** An encrypted value is a placeholder on both sides, and shows its change only in its ciphertext. */
function changedFields(before: BuiltObject, after: BuiltObject): FieldChange[] {
  const plain = fieldChanges(before.value, after.value);
  const sealed = before.ciphertext && after.ciphertext ? fieldChanges(before.ciphertext, after.ciphertext) : [];
  return [...plain, ...sealed.filter(({ name }) => !plain.some((other) => other.name === name))];
}

function fateOf(before: BuiltObject | undefined, after: BuiltObject, sides: Sides, planner: ReleasePlanner): Fate {
  const action = after.rendering && planner.actionOf(after.rendering.release, 'after');
  if (action && action !== 'install' && action !== 'upgrade') return 'waits';
  if (after.rendering?.role === 'definition' && !takesDefinition(after.rendering.release, action, before, sides))
    return 'waits';
  if (!before) return 'applied';
  if (isReplaced(before, after)) return 'recreated';
  if (!before.rendering) return sides.isPrunedOnTheWay(before, after) ? 'recreated' : 'applied';
  const isUninstalled = planner.actionOf(before.rendering.release, 'before') === 'uninstall';
  return isUninstalled && !isKeptByHelm(before) ? 'recreated' : 'applied';
}

/** Flux creates a file of `crds/` that is new, on an upgrade too. */
function takesDefinition(
  release: BuiltRelease,
  action: Action | undefined,
  before: BuiltObject | undefined,
  sides: Sides,
): boolean {
  const { install, upgrade } = asRelease(release.definition.value).spec;
  if (!before) return (action === 'install' ? install.crds : upgrade.crds) !== 'Skip';
  const old = action === 'install' ? undefined : before.rendering?.release;
  return definitionUpdateOf(old, release, sides.after.build).update !== 'never';
}

function removalOf(object: BuiltObject, sides: Sides, planner: ReleasePlanner): Fate {
  if (!object.rendering) return sides.pruning(object);
  const action = planner.actionOf(object.rendering.release, 'before');
  if (action === 'held' || action === 'missed') return 'waits';
  return (action === 'upgrade' || action === 'uninstall') && !isKeptByHelm(object) ? 'deleted' : 'left';
}

function isKeptByHelm({ value, rendering }: BuiltObject): boolean {
  return (
    rendering?.role !== 'resource' || annotationOf(value, 'helm.sh/resource-policy')?.trim().toLowerCase() === 'keep'
  );
}
