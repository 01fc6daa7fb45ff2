import { kindOf } from '../../flux/kinds.js';
import { namespaceOf } from '../../flux/metadata.js';
import { isResourceSet } from '../../flux/resource-set.js';
import { flag, listOf, shape } from '../../flux/view.js';
import { dependsOn, reference } from '../../flux/views/common.js';
import type { Build, BuiltObject } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { JsonObject } from '../../syntax/json.js';
import { groupBy } from '../../syntax/lists.js';
import { oncePer } from '../../syntax/memoize.js';
import { objectsHereIn } from './custom-resources.js';

// Who waits for whom on a new cluster. A part is a Kustomization, a release or a ResourceSet.

const asWaiting = shape({ spec: shape({ dependsOn, wait: flag, healthChecks: listOf(reference) }) }).view;

export function keyOf(value: JsonObject): string {
  return formatId(idOf(value));
}

/** The part that applies the object. */
export function partOf({ rendering, applier }: BuiltObject): JsonObject {
  return (rendering?.release.definition ?? applier).value;
}

const partsIn = oncePer((build: Build) => {
  const isPart = (value: JsonObject): boolean =>
    kindOf(value) === 'Kustomization' || kindOf(value) === 'HelmRelease' || isResourceSet(value);
  // Bootstrap's root applies itself, and waits for nothing.
  const parts = objectsHereIn(build).filter((one) => isPart(one.value) && keyOf(partOf(one)) !== keyOf(one.value));
  return {
    byKey: groupBy(parts, ({ value }) => keyOf(value)),
    byParent: groupBy(parts, (part) => keyOf(partOf(part))),
  };
});

/** The keys of the parts that must have applied their objects before this one can start. */
export function awaitedBy(start: JsonObject, build: Build): Set<string> {
  const { byKey, byParent } = partsIn(build);
  const awaited = new Set<string>();
  const [started, ready] = [new Set<string>(), new Set<string>()];
  // Of two definitions, either may stand.
  const definitionOf = (key: string): BuiltObject | undefined => {
    const [only, second] = byKey.get(key) ?? [];
    return second ? undefined : only;
  };

  const needsStarted = (key: string): void => {
    const definition = definitionOf(key);
    if (!definition || started.has(key)) return;
    started.add(key);
    needsApplied(keyOf(partOf(definition)));
    if (isResourceSet(definition.value)) return;
    const id = idOf(definition.value);
    for (const { name = '', namespace, readyExpr } of asWaiting(definition.value).spec.dependsOn)
      if (!readyExpr) needsReady(formatId({ kind: id.kind, namespace: namespace || id.namespace, name }));
  };
  const needsApplied = (key: string): void => {
    awaited.add(key);
    needsStarted(key);
  };
  const needsReady = (key: string): void => {
    if (ready.has(key)) return;
    ready.add(key);
    needsApplied(key);
    const value = definitionOf(key)?.value;
    const { wait, healthChecks } = asWaiting(value).spec;
    const checked = healthChecks.map(({ kind = '', name = '', namespace }) =>
      formatId({ kind, name, namespace: namespace || namespaceOf(value) }),
    );
    const children = (byParent.get(key) ?? []).map((child) => keyOf(child.value));
    for (const other of wait ? children : checked) needsReady(other);
  };
  needsStarted(keyOf(start));
  return awaited;
}
