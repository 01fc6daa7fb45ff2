import { kindOf } from '../../flux/kinds.js';
import { typeOf } from '../../model/applied.js';
import type { Build, BuiltObject } from '../../model/build.js';
import { describeObject } from '../../model/object-id.js';
import type { BuildRule } from '../../model/rule.js';
import type { JsonObject } from '../../syntax/json.js';
import { groupBy } from '../../syntax/lists.js';
import { oncePer } from '../../syntax/memoize.js';
import {
  customResourcesIn,
  definedKeyOf,
  isOfPlatform,
  objectsHereIn,
  releasesNamedFor,
  showsAllDefinitions,
} from './custom-resources.js';
import { keyOf, partOf, Waiting } from './waiting.js';

/** A part that brings a definition. */
interface Bringer {
  readonly part: JsonObject;
  /** It is among a chart's templates, and not in its `crds/`. */
  readonly isTemplate: boolean;
}

export const crdComesLater: BuildRule = {
  id: 'crd-comes-later',
  summary: 'A custom resource whose CRD can only come after it',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    if (!showsAllDefinitions(build)) return;
    const isDefinition = (value: JsonObject): boolean => value.kind === 'CustomResourceDefinition';
    const outside = new Set(build.outside.filter(isDefinition).map(definedKeyOf));
    const definitions = objectsHereIn(build).filter(({ value }) => isDefinition(value));
    const byType = groupBy(definitions, ({ value }) => definedKeyOf(value));
    const waiting = new Waiting(objectsHereIn(build));
    const awaited = oncePer((part: JsonObject) => waiting.toStart(keyOf(part)));
    const reported = new Set<string>();

    for (const [type, resources] of customResourcesIn(build)) {
      const { group } = typeOf(resources[0]?.value);
      const bringers = bringersOf(byType.get(type) ?? [], group, build);
      const [first] = bringers;
      if (!first || outside.has(type)) continue;
      for (const object of resources.filter(stopsItsPart)) {
        const user = keyOf(partOf(object));
        const isTooLate = ({ part, isTemplate }: Bringer): boolean =>
          keyOf(part) === user ? isTemplate : awaited(part).has(user);
        const cause = `${user} ${keyOf(first.part)}`;
        if (reported.has(cause) || !bringers.every(isTooLate) || isBeside(first.part, object)) continue;
        reported.add(cause);
        yield { object, field: ['kind'], message: messageFor(first.part, partOf(object)) };
      }
    }
  },
};

function bringersOf(definitions: readonly BuiltObject[], group: string, build: Build): Bringer[] {
  const defining = definitions.map((one) => ({ part: partOf(one), isTemplate: one.rendering?.role === 'resource' }));
  // A name is too little for a group that the cluster may have anyway.
  if (defining.length === 0 && isOfPlatform(group)) return [];
  const named = releasesNamedFor(group, build).filter(({ value }) => !defining.some(({ part }) => part === value));
  return [...defining, ...named.map(({ value }) => ({ part: value, isTemplate: false }))];
}

/** A hook is sent by itself, and a chart that asks for the APIs may leave the object out until its kind is there. */
function stopsItsPart({ rendering, inTemplate }: BuiltObject): boolean {
  return rendering ? rendering.role === 'resource' && !rendering.release.asksForApis : !inTemplate;
}

/** That is `crd-from-own-release`. */
function isBeside(part: JsonObject, { rendering, applier }: BuiltObject): boolean {
  return !rendering && kindOf(part) === 'HelmRelease' && applier.objects.some(({ value }) => value === part);
}

function messageFor(bringer: JsonObject, user: JsonObject): string {
  if (keyOf(bringer) === keyOf(user))
    return "the CRD of this kind is among the same chart's templates, so Helm cannot install the release on a new cluster; move the CRD to crds/, or this object to a later release";
  const cause = `the CRD of this kind comes with ${describeObject(bringer)}, which waits for ${describeObject(user)}`;
  return `${cause}, so on a new cluster neither is applied; turn dependsOn round, or move this object to a Kustomization that comes later`;
}
