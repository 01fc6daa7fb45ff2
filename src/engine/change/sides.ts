import { isDeepStrictEqual } from 'node:util';
import { isSuspended, nameOf, namespaceOf } from '../../flux/metadata.js';
import { isResourceSet } from '../../flux/resource-set.js';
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
import { describeObject, formatId, storageKeyOf } from '../../model/object-id.js';
import type { BuiltRelease } from '../../model/release.js';
import { type JsonObject, objectAt, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';

export const asApplier = shape({
  spec: shape({ prune: flag, force: flag, deletionPolicy: text, dependsOn, sourceRef: reference }),
}).view;

// The fields that decide which objects a Kustomization lists.
const SHAPING = ['path', 'sourceRef', 'targetNamespace', 'namePrefix', 'nameSuffix', 'components'];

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

  namedLike(value: JsonObject): BuiltObject | undefined {
    return this.byName.get(describeObject(value));
  }

  /** Where this side lacks an object of the other only because something that would hold it is not built: that. */
  unbuiltAbove(other: BuiltObject): BuiltKustomization | BuiltRelease | undefined {
    const appliers = appliersOf(other).map((applier) => this.kustomization(applier));
    const releases = releasesAbove(other).map(({ definition }) => this.releases.get(storageKeyOf(definition.value)));
    return [...releases, ...appliers].find((one) => one && one.state !== 'built' && one.state !== 'rendered');
  }
}

/** A hook may have the name of another object, and an object in another cluster that of one here. */
export function placeOf(object: BuiltObject): string {
  const where = isRemote(object) ? storageKeyOf((object.rendering?.release.definition ?? object.applier).value) : '';
  return `${storageKeyOf(object.value)} ${object.rendering?.role === 'hook' ? 'hook' : ''} ${where}`;
}

/** Both builds, and what kustomize-controller does between them. */
export class Sides {
  constructor(
    readonly before: Side,
    readonly after: Side,
  ) {}

  /** The source of a Kustomization, on the new side. */
  sourceOf({ value }: Pick<BuiltKustomization, 'value'>): BuiltObject | undefined {
    const { kind, name, namespace } = asApplier(value).spec.sourceRef;
    return this.after.named(kind, namespace || namespaceOf(value), name);
  }

  /** Whether a source of the new side keeps its old artifact. One that the change only suspends has the commit by then. */
  isStale(source: BuiltObject): boolean {
    if (!isSuspended(source.value)) return false;
    const old = this.before.object(source)?.value;
    const [was, is] = [old, source.value].map((value) => ({ ...objectAt(value, 'spec'), suspend: true }));
    return isSuspended(old) || !isDeepStrictEqual(was, is);
  }

  /** What a Kustomization does with an object of the old side that it no longer applies. */
  pruning(object: BuiltObject, seen = new Set<BuiltObject>()): 'deleted' | 'left' {
    const { applier } = object;
    const successor = this.after.kustomization(applier);
    if (successor) return this.prunes(successor, object) ? 'deleted' : 'left';
    if (hasSetting(object, 'prune', 'disabled') || seen.has(object) || !applier.definition) return 'left';

    // The Kustomization is gone from Git. If it is deleted, it goes by the spec that it had.
    const isDeleted = this.pruning(applier.definition, seen.add(object)) === 'deleted';
    return isDeleted && deletesItsObjects(applier) ? 'deleted' : 'left';
  }

  /** Whether a Kustomization of the new side deletes an object of the old side that it no longer applies. */
  prunes(successor: BuiltKustomization, object: BuiltObject): boolean {
    if (hasSetting(object, 'prune', 'disabled') || isListedBy(successor, object)) return false;
    if (isResourceSet(successor.value)) return true;
    return asApplier(successor.value).spec.prune === true || this.prunesBeforeItKnows(successor, object.applier);
  }

  /** A commit wakes a Kustomization and its parent at once, so it may still prune by the spec that the commit ends. */
  private prunesBeforeItKnows({ value, definition }: BuiltKustomization, old: BuiltKustomization): boolean {
    const { prune, dependsOn } = asApplier(old.value).spec;
    if (!prune || !definition || isSuspended(old.value)) return false;
    const parent = definition.applier.value;
    if (dependsOn.some(({ name }) => name === nameOf(parent))) return false;
    // What its new spec drops is gone only once it has that spec.
    const [was, is] = [old.value, value].map((one) => SHAPING.map((key) => valueAt(one, 'spec', key)));
    return isDeepStrictEqual(was, is) && sourceKeyOf(old.value) === sourceKeyOf(parent);
  }

  /** An object that moves to another Kustomization is pruned by the old one, unless the new one has taken it by then. */
  isPrunedOnTheWay(before: BuiltObject, after: BuiltObject): boolean {
    if (before.rendering) return false;
    const successor = this.after.kustomization(before.applier);
    if (successor === after.applier && !after.rendering) return false;
    const waitsForIt = asApplier(successor?.value).spec.dependsOn.some(
      ({ name }) => name === nameOf(after.applier.value),
    );
    return !waitsForIt && this.pruning(before) === 'deleted';
  }
}

export function sourceKeyOf(kustomization: JsonObject | undefined): string {
  const { kind = '', name = '', namespace } = asApplier(kustomization).spec.sourceRef;
  return formatId({ kind, name, namespace: namespace || namespaceOf(kustomization) });
}

/** One that Flux is told to skip stays in the inventory. */
export function isListedBy(kustomization: BuiltKustomization | undefined, { value }: BuiltObject): boolean {
  return kustomization !== undefined && keysOf(kustomization).has(storageKeyOf(value));
}

const keysOf = oncePer(({ objects }: BuiltKustomization) => new Set(objects.map(({ value }) => storageKeyOf(value))));

function deletesItsObjects({ value }: BuiltKustomization): boolean {
  const { prune, deletionPolicy = 'MirrorPrune' } = asApplier(value).spec;
  if (isSuspended(value) || deletionPolicy === 'Orphan') return false;
  if (isResourceSet(value)) return true;
  return deletionPolicy !== 'MirrorPrune' || prune === true;
}
