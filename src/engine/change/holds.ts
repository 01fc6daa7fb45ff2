import { isDeepStrictEqual } from 'node:util';
import { kindOf } from '../../flux/kinds.js';
import { isSuspended, namespaceOf } from '../../flux/metadata.js';
import { postBuildOf } from '../../flux/post-build.js';
import { isApplied, typeOf } from '../../model/applied.js';
import type { BuiltKustomization, BuiltObject } from '../../model/build.js';
import type { Hold } from '../../model/change.js';
import { describeObject, storageKeyOf } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import type { BuiltRelease } from '../../model/release.js';
import type { CarriedOver, Standing } from '../../model/standing.js';
import type { JsonObject } from '../../syntax/json.js';
import { suspensionOf } from './cause.js';
import { keptBy } from './kept-fields.js';
import { hasSameTarget } from './reinstalls.js';
import { asApplier, isListedBy, placeOf, type Sides, sourceKeyOf } from './sides.js';

/** What the plan of a release says of its objects: Helm does not act, or it upgrades with some of the old inputs. */
export type ReleaseHold = { readonly waits: Hold } | Omit<CarriedOver, 'from'>;

/** What keeps a change from the cluster, from the base and the new side as it is written. */
export class Holds implements Standing {
  /** By an object's place. They are noted as the objects are asked about. */
  private readonly ofObjects = new Map<string, Hold>();

  /** `ofReleases` is by the storage key of the HelmRelease. */
  constructor(
    private readonly sides: Sides,
    private readonly ofReleases: ReadonlyMap<string, ReleaseHold>,
    private readonly policy: Policy,
  ) {}

  /** False where the cluster becomes just what is written. */
  get holdsAny(): boolean {
    const isHeld = (one: BuiltKustomization): boolean => this.hasOldFiles(one) || this.storedKustomization(one) !== one;
    return this.ofReleases.size > 0 || this.sides.after.build.kustomizations.some(isHeld);
  }

  carriedOverBy({ value }: BuiltObject): CarriedOver | undefined {
    const from = this.sides.before.releases.get(storageKeyOf(value));
    const hold = this.ofReleases.get(storageKeyOf(value));
    return from && hold && !('waits' in hold) ? { ...hold, from } : undefined;
  }

  hasOldFiles(kustomization: Pick<BuiltObject, 'value'>): boolean {
    return this.sides.before.kustomization(kustomization) !== undefined && !!this.staleSourceOf(kustomization);
  }

  storedRelease(release: BuiltRelease): BuiltRelease {
    const key = storageKeyOf(release.definition.value);
    const hold = this.ofReleases.get(key);
    if (!hold || !('waits' in hold)) return release;
    const objects: BuiltObject[] = [];
    const stored = { ...release, objects };
    for (const { rendering, ...old } of this.sides.before.releases.get(key)?.objects ?? [])
      objects.push({
        ...old,
        applier: release.definition.applier,
        rendering: rendering && { ...rendering, release: stored },
      });
    this.note([...release.objects, ...objects], hold.waits);
    return stored;
  }

  storedKustomization(kustomization: BuiltKustomization): BuiltKustomization {
    const old = this.sides.before.kustomization(kustomization);
    const hold = this.holdOnAll(kustomization, old);
    if (hold) return this.unchanged(kustomization, old, hold);
    const source = this.staleSourceOf(kustomization);
    const written = this.sides.after.kustomization(kustomization);
    if (source) this.note([...(written?.objects ?? []), ...(old?.objects ?? [])], suspensionOf(source.value));

    const objects = [...kustomization.objects.map((object) => this.stored(object)), ...this.leftBy(kustomization, old)];
    return withObjects(kustomization, objects);
  }

  on(object: BuiltObject): Hold | undefined {
    return this.ofObjects.get(placeOf(object));
  }

  /** The nearest hold on one of these objects, or on one that they are built from. */
  behind(objects: readonly (BuiltObject | undefined)[]): Hold | undefined {
    const inputs = new Set(objects);
    // It also visits the entries that it adds.
    for (const object of inputs) {
      const hold = object && this.on(object);
      if (hold) return hold;
      for (const input of object ? this.inputsOf(object) : []) inputs.add(input);
    }
    return undefined;
  }

  private inputsOf({ value, applier, rendering }: BuiltObject): (BuiltObject | undefined)[] {
    if (rendering) return [rendering.release.definition];
    const { after, before } = this.sides;
    const release = after.releases.get(storageKeyOf(value));
    const earlier = before.releases.get(storageKeyOf(value));
    return [
      ...[release, earlier].flatMap((one) => one?.values.layers.map(({ holder }) => holder) ?? []),
      ...(release?.references ?? []).map((reference) => after.namedLike(reference)),
      (after.kustomization(applier) ?? applier).definition,
      this.sides.sourceOf(applier),
      ...postBuildOf(applier.value).substituteFrom.map(({ kind, name }) =>
        after.named(kind, namespaceOf(applier.value), name),
      ),
    ];
  }

  private note(objects: readonly BuiltObject[], hold: Hold): void {
    for (const object of objects) this.ofObjects.set(placeOf(object), hold);
  }

  /** Why a Kustomization applies and prunes nothing. */
  private holdOnAll(kustomization: BuiltKustomization, old: BuiltKustomization | undefined): Hold | undefined {
    const { value, definition, state } = kustomization;
    // A root has applied the commit by the time that it learns of its suspension.
    const suspendsItself = definition?.applier === kustomization && old !== undefined && !isSuspended(old.value);
    if (isSuspended(value) && !suspendsItself) return suspensionOf(value);
    const blocker = this.suspendedDependencyOf(value);
    if (blocker) {
      const hold = suspensionOf(blocker);
      return { ...hold, text: `${describeObject(value)} waits for a dependency, and ${hold.text}` };
    }
    const source = old ? undefined : this.staleSourceOf(kustomization);
    if (source) return suspensionOf(source.value);
    if (state !== 'failed' || this.sides.after.kustomization(kustomization)?.state === 'failed') return undefined;
    const text = `${describeObject(value)} does not build with the spec that the cluster keeps`;
    return this.behind([definition]) ?? { cause: 'other', effect: 'held', text };
  }

  /** A Kustomization waits until each dependency with the same source has applied the same commit. */
  private suspendedDependencyOf(kustomization: JsonObject): JsonObject | undefined {
    const { after } = this.sides;
    const source = sourceKeyOf(kustomization);
    if (source !== sourceKeyOf(after.build.kustomizations[0]?.value)) return undefined;
    const waiting = new Set([kustomization]);
    // It also visits the entries that it adds.
    for (const one of waiting) {
      for (const { name, namespace, readyExpr } of asApplier(one).spec.dependsOn) {
        const dependency = after.named('Kustomization', namespace || namespaceOf(one), name)?.value;
        if (!dependency || readyExpr || sourceKeyOf(dependency) !== source) continue;
        if (isSuspended(dependency)) return dependency;
        waiting.add(dependency);
      }
    }
    return undefined;
  }

  private staleSourceOf(kustomization: Pick<BuiltObject, 'value'>): BuiltObject | undefined {
    const source = this.sides.sourceOf(kustomization);
    return source && this.sides.isStale(source) ? source : undefined;
  }

  private unchanged(
    kustomization: BuiltKustomization,
    old: BuiltKustomization | undefined,
    hold: Hold,
  ): BuiltKustomization {
    if (old && old.state !== 'built') return kustomization;
    const written = new Map(kustomization.objects.map((object) => [placeOf(object), object]));
    const objects = (old?.objects ?? []).map((object) => {
      const fresh = written.get(placeOf(object));
      return fresh && isSame(object, fresh) ? fresh : { ...object, applier: kustomization };
    });
    const unheld = new Set(objects.filter((object) => written.get(placeOf(object)) === object));
    const all = [...kustomization.objects, ...objects];
    this.note(
      all.filter((object) => !unheld.has(object)),
      hold,
    );
    const stored = withObjects(kustomization, objects);
    return kustomization.state === 'built' ? stored : { ...stored, state: 'built', problem: undefined };
  }

  private stored(object: BuiltObject): BuiltObject {
    const old = this.sides.before.object(object);
    const kept = old && !old.rendering && keptBy(old, object, this.policy);
    if (!kept || isSame(kept.object, object) || this.sides.isPrunedOnTheWay(old, object)) return object;
    this.note([object], kept.hold);
    return kept.object;
  }

  /** Those that are removed from Git and not pruned, and that Flux goes on reading. */
  private leftBy(kustomization: BuiltKustomization, old: BuiltKustomization | undefined): BuiltObject[] {
    const { before, after } = this.sides;
    if (kustomization.state !== 'built') return [];
    const removed = (old?.objects ?? []).filter((object) => !after.object(object) && isApplied(object));
    const isTakenOver = ({ value }: BuiltObject): boolean => {
      const release = before.releases.get(storageKeyOf(value));
      return release !== undefined && [...after.releases.values()].some((other) => hasSameTarget(release, other));
    };
    const left = removed
      .filter((object) => isRead(object) && !isListedBy(kustomization, object) && !isTakenOver(object))
      .filter((object) => !this.sides.prunes(kustomization, object));
    for (const object of left) {
      const text = `${describeObject(object.value)} is not pruned, so Flux goes on using it`;
      this.note([object], { cause: 'other', effect: 'missed', text });
    }
    return left.map((object) => ({ ...object, applier: kustomization }));
  }
}

function isRead({ value }: BuiltObject): boolean {
  const { group, kind } = typeOf(value);
  return kindOf(value) !== undefined || (group === '' && (kind === 'ConfigMap' || kind === 'Secret'));
}

function isSame(one: BuiltObject, other: BuiltObject): boolean {
  return isDeepStrictEqual([one.value, one.ciphertext], [other.value, other.ciphertext]);
}

function withObjects(kustomization: BuiltKustomization, objects: readonly BuiltObject[]): BuiltKustomization {
  const own = kustomization.objects;
  const isAsWritten = objects.length === own.length && objects.every((object, at) => object === own[at]);
  return isAsWritten ? kustomization : { ...kustomization, objects };
}
