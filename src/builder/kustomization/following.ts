import { listOf, shape, text } from '../../flux/view.js';
import { reference } from '../../flux/views/common.js';
import { isApplied, isRemote } from '../../model/applied.js';
import { type BuiltKustomization, type BuiltObject, holdsPlaceholder, type Place } from '../../model/build.js';
import { formatId, idOf, type ObjectId } from '../../model/object-id.js';
import type { FieldPath, JsonObject } from '../../syntax/json.js';
import { clampedPath } from '../artifact.js';
import { CannotCheck, DoesNotBuild } from '../stop.js';

// Where a Flux Kustomization leads, and whether to go there.

// Real trees have three or four levels.
export const MAX_DEPTH = 20;

const asSpec = shape({ path: text, components: listOf(text), sourceRef: reference }).view;

interface Way {
  /** The Kustomizations that lead to it, the nearest first. */
  readonly ancestors: readonly BuiltKustomization[];
  readonly inSpec: (field: FieldPath) => Place;
  readonly isExcluded: (path: string) => boolean;
}

export function sourceOf(kustomization: JsonObject): ObjectId {
  const { kind = '', name = '', namespace } = asSpec(kustomization.spec).sourceRef;
  return { kind, name, namespace: namespace || idOf(kustomization).namespace };
}

export function pathOf(kustomization: JsonObject): string {
  return clampedPath(asSpec(kustomization.spec).path);
}

/** A Kustomization before it is built. */
export function unbuilt(value: JsonObject, definition: BuiltObject | undefined): BuiltKustomization {
  return {
    value,
    definition,
    state: 'unchecked',
    problem: undefined,
    objects: [],
    patches: [],
    folders: [],
    gitBases: [],
    files: [],
  };
}

/** Throws CannotCheck or DoesNotBuild for one that is not to be built. */
export function refuseToFollow(
  { value, definition }: BuiltKustomization,
  { ancestors, inSpec, isExcluded }: Way,
): void {
  const { path, components, sourceRef } = asSpec(value.spec);
  if (holdsPlaceholder([path, components, sourceRef.name, sourceRef.namespace])) {
    throw new CannotCheck(
      'variable',
      'its path, a component or its source rests on a variable that is unknown; pass its source in --with',
    );
  }
  if (isExcluded(clampedPath(path))) throw new CannotCheck('excluded', '--exclude leaves its path out');
  if (ancestors.length > MAX_DEPTH)
    throw new CannotCheck('limit', `it lies more than ${MAX_DEPTH} Kustomizations deep`);
  if (definition && isRemote(definition)) {
    throw new CannotCheck(
      'elsewhere',
      "it is applied to another cluster, whose Flux builds it; check that cluster's entry",
    );
  }
  if (definition && ancestors.length > 0 && !isApplied(definition)) {
    throw new CannotCheck('cluster', 'Flux does not apply this definition, so the cluster may have another or none');
  }

  const contentOf = (kustomization: JsonObject): string =>
    `${formatId(sourceOf(kustomization))} ${pathOf(kustomization)}`;
  const same = ancestors.find((ancestor) => contentOf(ancestor.value) === contentOf(value));
  if (!same) return;
  const { namespace, name } = idOf(same.value);
  const message = `this is the path of Kustomization ${namespace}/${name}, which leads to this one, so each applies the other's objects; give it a path of its own`;
  throw new DoesNotBuild({ ...inSpec(['path']), cause: 'kustomization-cycle', message });
}
