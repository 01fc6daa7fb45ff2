import { isDeepStrictEqual } from 'node:util';
import { crdUpdateOf, type RunningFlux, upgradeMethodOf } from '../../flux/apply-method.js';
import { labelOf, nameOf, namespaceOf } from '../../flux/metadata.js';
import { flag, listOf, map, shape, text } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { KnownKind, Schema } from '../../model/api.js';
import { hasSetting, isApplied, isRemote, typeOf } from '../../model/applied.js';
import { allObjectsOf, type Build, type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { schemaDoubt } from '../../model/doubt.js';
import { isSettled } from '../../model/release.js';
import type { JsonObject } from '../../syntax/json.js';
import { minorVersionOf } from '../../syntax/minor-version.js';
import { isSchema } from './schema-shape.js';

const MAY_BE_REPLACED = schemaDoubt('the release or Kustomization that brings its definition is not built');

const asDefinition = shape({
  spec: shape({
    group: text,
    scope: text,
    names: shape({ kind: text }),
    versions: listOf(shape({ name: text, served: flag, schema: shape({ openAPIV3Schema: map }) })),
  }),
}).view;

export function isDefinition(object: JsonObject): boolean {
  const { apiVersion, kind } = typeOf(object);
  return apiVersion === 'apiextensions.k8s.io/v1' && kind === 'CustomResourceDefinition';
}

export function keyOf({ group, kind }: { group: string; kind: string }): string {
  return `${group}/${kind}`;
}

/** The Flux release that a CustomResourceDefinition came with, by the label that `flux install` gives it. */
export function fluxVersionOf(definition: JsonObject): string | undefined {
  if (labelOf(definition, 'app.kubernetes.io/part-of') !== 'flux') return undefined;
  return minorVersionOf(labelOf(definition, 'app.kubernetes.io/version'));
}

/** Undefined for one that defines nothing, such as a fragment that only annotates another's. */
export function kindDefinedBy(definition: JsonObject): KnownKind | undefined {
  const { group, scope, names, versions } = asDefinition(definition).spec;
  if (!group || !names.kind || !scope || versions.length === 0) return undefined;
  const served = new Map<string, Schema | undefined>();
  for (const { name, served: isServed, schema } of versions) {
    const { openAPIV3Schema } = schema;
    if (name && isServed) served.set(name, isSchema(openAPIV3Schema) ? openAPIV3Schema : undefined);
  }
  return { group, kind: names.kind, namespaced: scope === 'Namespaced', origin: 'definition', versions: served };
}

/** The kinds that the build's own and outside definitions give. Flux will replace an outside one with the build's. */
export function definedKinds(build: Omit<Build, 'api'>): KnownKind[] {
  const outside = new Map<string, KnownKind>();
  for (const definition of build.outside.filter(isDefinition)) {
    const known = kindDefinedBy(definition);
    const doubts = mayBeReplaced(definition, build)
      ? { doubt: MAY_BE_REPLACED }
      : releaseDoubt(fluxVersionOf(definition), build.fluxVersion);
    if (known) outside.set(keyOf(known), { ...known, ...doubts });
  }

  const inGit = new Map<string, KnownKind>();
  for (const object of allObjectsOf(build)) {
    if (!isDefinition(object.value) || !isApplied(object) || isRemote(object)) continue;
    const known = kindDefinedBy(object.value);
    if (!known) continue;
    const key = keyOf(known);
    const rival = inGit.get(key);
    let doubt = rival?.otherFlux ? undefined : rival?.doubt;
    if (isKeptIfPresent(object)) {
      const present = outside.get(key);
      if (present && (isNeverUpdated(object, build) || isDeepStrictEqual(present.versions, known.versions))) continue;
      doubt = schemaDoubt('the cluster may keep another definition of this kind');
    }
    if (holdsPlaceholder(object.value.spec)) doubt = schemaDoubt('part of its definition is unknown');
    if (rival && !isDeepStrictEqual(rival.versions, known.versions))
      doubt = schemaDoubt('the repository defines this kind twice');
    const doubts = doubt ? { doubt } : releaseDoubt(fluxVersionOf(object.value), build.fluxVersion);
    inGit.set(key, { ...known, ...doubts });
  }
  return [...new Map([...outside, ...inGit]).values()];
}

/** Flux has applied it from a part that is not built here, and that may bring another by now. */
function mayBeReplaced(definition: JsonObject, { releases, kustomizations }: Omit<Build, 'api'>): boolean {
  const isOwner = (group: string, owner: JsonObject): boolean =>
    labelOf(definition, `${group}.toolkit.fluxcd.io/name`) === nameOf(owner) &&
    labelOf(definition, `${group}.toolkit.fluxcd.io/namespace`) === namespaceOf(owner);
  return (
    releases.some(({ state, definition: { value } }) => state !== 'rendered' && isOwner('helm', value)) ||
    kustomizations.some(({ state, value }) => state !== 'built' && isOwner('kustomize', value))
  );
}

function isNeverUpdated(object: BuiltObject, flux: RunningFlux): boolean {
  if (object.rendering?.role !== 'definition') return hasSetting(object, 'ssa', 'ifnotpresent');
  const release = object.rendering.release.definition.value;
  return crdUpdateOf(asRelease(release).spec.upgrade.crds, upgradeMethodOf(release, flux)) === 'never';
}

// By default, a release that Helm applies client-side keeps its `crds/` as they were installed.
function isKeptIfPresent(object: BuiltObject): boolean {
  const { rendering } = object;
  if (rendering?.role !== 'definition')
    return hasSetting(object, 'ssa', 'ifnotpresent') || (rendering !== undefined && !isSettled(rendering));
  return asRelease(rendering.release.definition.value).spec.upgrade.crds !== 'CreateReplace';
}

type Doubts = Pick<KnownKind, 'doubt' | 'otherFlux'>;

export function ofOtherFlux(release: string): Doubts {
  return { doubt: schemaDoubt(`the schema is that of Flux ${release}`), otherFlux: release };
}

// --flux-version may ask about a release that is not the one in Git.
function releaseDoubt(release: string | undefined, fluxVersion: string | undefined): Doubts {
  return release && fluxVersion && release !== fluxVersion ? ofOtherFlux(release) : {};
}
