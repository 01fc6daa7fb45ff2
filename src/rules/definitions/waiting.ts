import { kindOf } from '../../flux/kinds.js';
import { namespaceOf } from '../../flux/metadata.js';
import { isResourceSet } from '../../flux/resource-set.js';
import { fieldOf, flag, listOf, shape } from '../../flux/view.js';
import { dependsOn, reference } from '../../flux/views/common.js';
import { appliersOf, type BuiltObject } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { FieldPath, JsonObject } from '../../syntax/json.js';
import { groupBy } from '../../syntax/lists.js';
import { once } from '../../syntax/memoize.js';
import { declaredBy } from '../references/declared.js';

// Who waits for whom on a new cluster. A part is a Kustomization, a release or a ResourceSet.

const PART_KINDS = ['Kustomization', 'HelmRelease', 'ResourceSet'];

const asWaiting = shape({
  spec: shape({
    dependsOn,
    wait: flag,
    healthChecks: listOf(reference),
    sourceRef: reference,
    chartRef: reference,
    chart: shape({ spec: shape({ sourceRef: reference }) }),
  }),
}).view;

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

/** The key of what a Kustomization or a release is read from. */
export function sourceOf(part: JsonObject): string | undefined {
  const { sourceRef, chartRef, chart } = asWaiting(part).spec;
  const source = [sourceRef, chartRef, chart.spec.sourceRef].find(({ name }) => name);
  if (!source) return undefined;
  const { kind = '', name = '', namespace } = source;
  return formatId({ kind, name, namespace: namespace || namespaceOf(part) });
}

/** The parts that must be Ready before this one starts. A `readyExpr` may ask for less. */
export function dependenciesOf(part: JsonObject): { key: string; field: FieldPath }[] {
  if (isResourceSet(part)) return [];
  const id = idOf(part);
  const entries = asWaiting(part).spec.dependsOn.filter(({ readyExpr }) => !readyExpr);
  return entries.map((entry) => ({
    key: formatId({ kind: id.kind, namespace: entry.namespace || id.namespace, name: entry.name ?? '' }),
    field: fieldOf(entry, 'name'),
  }));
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
  private readonly makers: () => Map<string, { key: string; maker: BuiltObject }[]>;

  constructor(objects: readonly BuiltObject[]) {
    this.makers = once(() => {
      const made = objects.flatMap((maker) => declaredBy(maker.value).map((id) => ({ key: formatId(id), maker })));
      return groupBy(made, ({ key }) => key);
    });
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

  /** Of two, either may stand. */
  definitionOf(key: string): BuiltObject | undefined {
    const [only, second] = this.byKey.get(key) ?? [];
    return second ? undefined : only;
  }

  /** The one part that makes the source of this one. Bootstrap has made a source that its own maker is read from. */
  sourceMakerOf(part: JsonObject): string | undefined {
    const source = sourceOf(part);
    const [only, second] = (source && this.makers().get(source)) || [];
    if (!only || second) return undefined;
    const above = [partOf(only.maker), ...appliersOf(only.maker).map(({ value }) => value)];
    return above.some((one) => sourceOf(one) === source) ? undefined : keyOf(partOf(only.maker));
  }

  private needsStarted(key: string, walk: Walk): void {
    const definition = this.definitionOf(key);
    if (!definition || walk.started.has(key)) return;
    walk.started.add(key);
    this.needsApplied(keyOf(partOf(definition)), walk);
    const sourceMaker = this.sourceMakerOf(definition.value);
    if (sourceMaker) this.needsApplied(sourceMaker, walk);
    for (const dependency of dependenciesOf(definition.value)) this.needsReady(dependency.key, walk);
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
}

function newWalk(): Walk {
  return { applied: new Set(), started: new Set(), ready: new Set() };
}
