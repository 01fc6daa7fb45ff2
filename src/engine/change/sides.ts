import { isDeepStrictEqual } from 'node:util';
import { isSuspended, nameOf, namespaceOf } from '../../flux/metadata.js';
import { flag, shape, text } from '../../flux/view.js';
import { dependsOn, reference } from '../../flux/views/common.js';
import { hasSetting, isApplied, isRemote } from '../../model/applied.js';
import {
  allObjectsOf,
  appliersOf,
  type Build,
  type BuiltKustomization,
  type BuiltObject,
  releasesAbove,
} from '../../model/build.js';
import { describeObject, storageKeyOf } from '../../model/object-id.js';
import type { BuiltRelease } from '../../model/release.js';
import type { JsonObject } from '../../syntax/json.js';

export const asApplier = shape({
  spec: shape({ prune: flag, force: flag, deletionPolicy: text, dependsOn, sourceRef: reference }),
}).view;

/** One build, by identity. */
export class Side {
  readonly objects = new Map<string, BuiltObject>();
  readonly releases: ReadonlyMap<string, BuiltRelease>;
  private readonly kustomizations: ReadonlyMap<string, BuiltKustomization>;
  private readonly byName = new Map<string, BuiltObject>();

  constructor(readonly build: Build) {
    this.kustomizations = new Map(build.kustomizations.map((one) => [storageKeyOf(one.value), one]));
    // One without its chart has no reason to upgrade.
    const all = [...build.releases, ...build.untouched.filter(({ chart }) => chart)];
    const byDefinition = new Map(all.map((release) => [release.definition, release]));
    const releases = allObjectsOf(build).flatMap((object) => byDefinition.get(object) ?? []);
    this.releases = new Map(releases.map((one) => [storageKeyOf(one.definition.value), one]));
    for (const object of allObjectsOf(build).filter(isApplied)) {
      const id = placeOf(object);
      if (!this.objects.has(id)) this.objects.set(id, object);
      if (!isRemote(object)) this.byName.set(describeObject(object.value), object);
    }
  }

  /** This side's version of an object of either side. */
  object(other: BuiltObject): BuiltObject | undefined {
    return this.objects.get(placeOf(other));
  }

  kustomization({ value }: Pick<BuiltKustomization, 'value'>): BuiltKustomization | undefined {
    return this.kustomizations.get(storageKeyOf(value));
  }

  named(kind = '', namespace = '', name = ''): BuiltObject | undefined {
    return this.byName.get(`${kind} ${namespace}/${name}`);
  }

  /** Where this side lacks an object of the other only because something that would hold it is not built: that. */
  unbuiltAbove(other: BuiltObject): BuiltKustomization | BuiltRelease | undefined {
    const appliers = appliersOf(other).map((applier) => this.kustomization(applier));
    const releases = releasesAbove(other).map(({ definition }) => this.releases.get(storageKeyOf(definition.value)));
    return [...releases, ...appliers].find((one) => one && one.state !== 'built' && one.state !== 'rendered');
  }
}

/** A hook may have the name of another object, and an object in another cluster that of one here. */
function placeOf(object: BuiltObject): string {
  const where = isRemote(object) ? storageKeyOf((object.rendering?.release.definition ?? object.applier).value) : '';
  return `${storageKeyOf(object.value)} ${object.rendering?.role === 'hook' ? 'hook' : ''} ${where}`;
}

/** Both builds, and what kustomize-controller does between them. */
export class Sides {
  constructor(
    readonly before: Side,
    readonly after: Side,
  ) {}

  /** The suspended object that keeps Flux from applying an object of the new side. */
  holderOf(object: BuiltObject): JsonObject | undefined {
    return this.holderOfApplier(object.applier);
  }

  /** The same for all that a Kustomization of the new side applies and prunes. */
  holderOfApplier(applier: BuiltKustomization): JsonObject | undefined {
    const { kind, name, namespace } = asApplier(applier.value).spec.sourceRef;
    const source = this.after.named(kind, namespace || namespaceOf(applier.value), name);
    const suspended = [applier.value, source?.value].find(isSuspended);
    if (suspended) return suspended;
    // Its own new spec must reach it first.
    const { definition } = applier;
    const isEdited = !isDeepStrictEqual(applier.value.spec, this.before.kustomization(applier)?.value.spec);
    return isEdited && definition && definition.applier !== applier ? this.holderOf(definition) : undefined;
  }

  /** What a Kustomization does with an object of the old side that it no longer applies. */
  pruning(object: BuiltObject, seen = new Set<BuiltObject>()): 'deleted' | 'left' | 'waits' {
    if (hasSetting(object, 'prune', 'disabled') || seen.has(object)) return 'left';
    const { applier } = object;
    const successor = this.after.kustomization(applier);
    if (successor && this.holderOfApplier(successor)) return 'waits';
    if (successor) return asApplier(successor.value).spec.prune ? 'deleted' : 'left';

    // The Kustomization is gone from Git. If it is deleted, it goes by the spec that it had.
    const ofApplier = applier.definition ? this.pruning(applier.definition, seen.add(object)) : 'left';
    if (ofApplier !== 'deleted') return ofApplier;
    return deletesItsObjects(applier) ? 'deleted' : 'left';
  }

  /** An object that moves to another Kustomization is pruned by the old one, unless the new one has taken it by then. */
  isPrunedOnTheWay(before: BuiltObject, after: BuiltObject): boolean {
    if (before.rendering) return false;
    const successor = this.after.kustomization(before.applier);
    if (successor === after.applier && !after.rendering) return false;
    if (successor?.objects.some(({ value }) => storageKeyOf(value) === storageKeyOf(before.value))) return false;
    const waitsForIt = asApplier(successor?.value).spec.dependsOn.some(
      ({ name }) => name === nameOf(after.applier.value),
    );
    return !waitsForIt && this.pruning(before) === 'deleted';
  }
}

function deletesItsObjects({ value }: BuiltKustomization): boolean {
  const { prune, deletionPolicy = 'MirrorPrune' } = asApplier(value).spec;
  if (isSuspended(value) || deletionPolicy === 'Orphan') return false;
  return deletionPolicy !== 'MirrorPrune' || prune === true;
}
