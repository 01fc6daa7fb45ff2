import { kindOf } from '../../flux/kinds.js';
import { namespaceOf } from '../../flux/metadata.js';
import { isResourceSet } from '../../flux/resource-set.js';
import { flag, listOf, shape } from '../../flux/view.js';
import { dependsOn, reference } from '../../flux/views/common.js';
import type { BuiltObject } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { JsonObject } from '../../syntax/json.js';
import { groupBy } from '../../syntax/lists.js';

// Who waits for whom on a new cluster. A part is a Kustomization, a release or a ResourceSet.

const PART_KINDS = ['Kustomization', 'HelmRelease', 'ResourceSet'];

const asWaiting = shape({ spec: shape({ dependsOn, wait: flag, healthChecks: listOf(reference) }) }).view;

export function keyOf(value: JsonObject): string {
  return formatId(idOf(value));
}

/** The part that applies the object. */
export function partOf({ rendering, applier }: BuiltObject): JsonObject {
  return (rendering?.release.definition ?? applier).value;
}

export function isPart(value: JsonObject): boolean {
  return kindOf(value) === 'Kustomization' || kindOf(value) === 'HelmRelease' || isResourceSet(value);
}

/** One walk through the order. */
interface Walk {
  readonly applied: Set<string>;
  readonly started: Set<string>;
  readonly ready: Set<string>;
}

/** Each answer holds the keys of the parts that must have applied their objects first. */
export class Waiting {
  private readonly byKey: Map<string, BuiltObject[]>;
  private readonly byParent: Map<string, BuiltObject[]>;

  constructor(objects: readonly BuiltObject[]) {
    // Bootstrap's root applies itself, and waits for nothing.
    const parts = objects.filter((one) => isPart(one.value) && keyOf(partOf(one)) !== keyOf(one.value));
    this.byKey = groupBy(parts, ({ value }) => keyOf(value));
    this.byParent = groupBy(parts, (part) => keyOf(partOf(part)));
  }

  toStart(...keys: string[]): Set<string> {
    const walk = newWalk();
    for (const key of keys) this.needsStarted(key, walk);
    return walk.applied;
  }

  toBeReady(key: string): Set<string> {
    const walk = newWalk();
    this.needsReady(key, walk);
    return walk.applied;
  }

  private needsStarted(key: string, walk: Walk): void {
    const definition = this.definitionOf(key);
    if (!definition || walk.started.has(key)) return;
    walk.started.add(key);
    this.needsApplied(keyOf(partOf(definition)), walk);
    if (isResourceSet(definition.value)) return;
    const id = idOf(definition.value);
    for (const { name = '', namespace, readyExpr } of asWaiting(definition.value).spec.dependsOn)
      if (!readyExpr) this.needsReady(formatId({ kind: id.kind, namespace: namespace || id.namespace, name }), walk);
  }

  private needsApplied(key: string, walk: Walk): void {
    walk.applied.add(key);
    this.needsStarted(key, walk);
  }

  private needsReady(key: string, walk: Walk): void {
    if (walk.ready.has(key)) return;
    walk.ready.add(key);
    this.needsApplied(key, walk);
    const value = this.definitionOf(key)?.value;
    const { wait, healthChecks } = asWaiting(value).spec;
    const checked = healthChecks
      .filter(({ kind = '' }) => PART_KINDS.includes(kind))
      .map(({ kind = '', name = '', namespace }) =>
        formatId({ kind, name, namespace: namespace || namespaceOf(value) }),
      );
    const children = (this.byParent.get(key) ?? []).map((child) => keyOf(child.value));
    for (const other of wait ? children : checked) this.needsReady(other, walk);
  }

  /** Of two, either may stand. */
  private definitionOf(key: string): BuiltObject | undefined {
    const [only, second] = this.byKey.get(key) ?? [];
    return second ? undefined : only;
  }
}

function newWalk(): Walk {
  return { applied: new Set(), started: new Set(), ready: new Set() };
}
