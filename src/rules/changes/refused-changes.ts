import { fieldOf, flag, isSet, listOf, map, shape, text } from '../../flux/view.js';
import { hasSetting, isForced, typeOf } from '../../model/applied.js';
import { type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { type Doubt, doubtOnState } from '../../model/doubt.js';
import { type FieldPath, type JsonObject, valueAt } from '../../syntax/json.js';
import { exceeds } from '../../syntax/quantity.js';
import { immutableChanges } from './immutable-fields.js';

/** A change that the API server refuses, though it would create the object as it is now written. */
export interface RefusedChange {
  /** The part of the object that the refusal is about. */
  readonly part: FieldPath;
  /** The first thing within it that changes. */
  readonly field: FieldPath;
  readonly cause: string;
  /** Where to replace the object is not the way out. */
  readonly advice?: string;
  /** Why the cluster may take it all the same. */
  readonly doubt?: Doubt;
  /** A client-side apply gets it through. */
  readonly needsServerSide?: boolean;
}

const asClaim = shape({ spec: shape({ resources: shape({ requests: map }) }) }).view;
const asDeployment = shape({ spec: shape({ strategy: shape({ type: text, rollingUpdate: shape({}) }) }) }).view;
const asDefinition = shape({ spec: shape({ versions: listOf(shape({ name: text, storage: flag })) }) }).view;

// A new name, or a deletion, would lose what these hold.
const ADVICE_ON_DATA = new Map([
  ['StatefulSet', 'keep it, or first run kubectl delete with --cascade=orphan, which leaves its pods and claims'],
  ['PersistentVolumeClaim', 'keep it, or add a second claim and copy the data'],
  ['CustomResourceDefinition', 'keep it, or add a second kind and move the objects'],
  ['PersistentVolume', 'keep it, or add a second volume with a claim of its own'],
]);

export function refusedChanges(before: JsonObject, after: JsonObject): RefusedChange[] {
  const { group, kind } = typeOf(after);
  const ofFixedFields = immutableChanges(before, after).map(({ name, field }) => ({
    part: name.split('.'),
    field,
    cause: `the ${name} of a ${kind}${sealedClause(name, before)} cannot change`,
    advice: ADVICE_ON_DATA.get(kind),
  }));
  if (group === '' && kind === 'PersistentVolumeClaim') return [...ofFixedFields, ...shrinking(before, after)];
  if (group === 'apps' && kind === 'Deployment') return [...ofFixedFields, ...switchToRecreate(before, after)];
  if (kind === 'CustomResourceDefinition') return [...ofFixedFields, ...droppingStoredVersion(before, after)];
  return ofFixedFields;
}

/** Whether kustomize-controller deletes the object and makes it anew. The annotation counts on the stored one too. */
export function isReplaced(before: BuiltObject, after: BuiltObject): boolean {
  const mayReplace = isForced(after) || (!after.rendering && hasSetting(before, 'force', 'enabled'));
  return mayReplace && refusedChanges(before.value, after.value).length > 0;
}

function sealedClause(name: string, before: JsonObject): string {
  return before.immutable === true && name !== 'type' ? ' with immutable: true' : '';
}

function droppingStoredVersion(before: JsonObject, after: JsonObject): RefusedChange[] {
  const stored = asDefinition(before).spec.versions.find(({ storage }) => storage)?.name;
  const { spec } = asDefinition(after);
  const names = spec.versions.map(({ name }) => name);
  if (!stored || names.length === 0 || names.includes(stored) || holdsPlaceholder([stored, names])) return [];
  const field = fieldOf(spec, 'versions');
  const advice = `keep ${stored} with storage: false until its objects are migrated and status.storedVersions drops it`;
  return [{ part: field, field, cause: `objects are stored as ${stored}, which this removes`, advice }];
}

function shrinking(before: JsonObject, after: JsonObject): RefusedChange[] {
  const { resources } = asClaim(after).spec;
  if (!exceeds(asClaim(before).spec.resources.requests?.storage, resources.requests?.storage)) return [];
  const field = [...fieldOf(resources, 'requests'), 'storage'];
  const advice = ADVICE_ON_DATA.get('PersistentVolumeClaim');
  // To ask for less is how Kubernetes recovers from a failed expansion.
  const doubt = doubtOnState('unless its volume never grew to the old size');
  return [{ part: field, field, cause: 'a claim cannot shrink', advice, doubt }];
}

/** The API server filled in `rollingUpdate`. Nobody applied it, so no server-side apply takes it away. */
function switchToRecreate(before: JsonObject, after: JsonObject): RefusedChange[] {
  const old = asDeployment(before).spec.strategy;
  const { strategy } = asDeployment(after).spec;
  if (strategy.type !== 'Recreate' || old.type === 'Recreate' || isSet(old.rollingUpdate)) return [];
  if (holdsPlaceholder(valueAt(before, ...fieldOf(old)))) return [];
  const field = fieldOf(strategy, 'type');
  const cause = 'the stored Deployment keeps its default rollingUpdate, which Recreate forbids';
  // Not the default of 25%: Flux skips an apply that changes no value, and so would not come to own the field.
  const advice = 'first merge a commit that sets strategy.rollingUpdate.maxSurge: 1, and then this one';
  return [{ part: field, field, cause, advice, needsServerSide: true }];
}
