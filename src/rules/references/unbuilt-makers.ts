import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import {
  type Build,
  type BuiltKustomization,
  type BuiltObject,
  holdsPlaceholder,
  PLACEHOLDER,
} from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { isObject, type Json, type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import type { Reference } from '../lookup.js';
import { Declarations, mayShareNamespace } from './inventory.js';
import { type Link, linksOf } from './links.js';
import { ANY_NAMESPACE } from './makers.js';
import { COLLECTIONS, hasWords, isNamedAfter, sharesWord, tellingWordsOf, wordsOf } from './words.js';

// Whether a Kustomization or a ResourceSet that is unchecked, or that fails, could make an object.

// A template's action, within one string of JSON.
const ACTION = /<<(?:[^"\\]|\\.)*?>>/g;
// As `crds.yaml`, or `traefik.io_middlewares.yaml`.
const OF_DEFINITIONS = /\bcrds?\b|\.[a-z]+_[a-z]+\.yaml$/i;
const IN_FILES: readonly Link['purpose'][] = ['source', 'dependency', 'namespace'];

export function mayBeMadeByUnchecked(wanted: Reference, owner: BuiltObject, build: Build): boolean {
  if (build.complete) return false;
  // The build stopped at a limit.
  if (build.kustomizations.every(({ state }) => state === 'built')) return true;
  return uncheckedMakersOf(wanted, owner, build).length > 0;
}

export function uncheckedMakersOf(wanted: Reference, owner: BuiltObject, build: Build): BuiltKustomization[] {
  const unchecked = build.kustomizations.filter(({ state }) => state === 'unchecked');
  return unchecked.filter((one) =>
    one.value.kind === 'ResourceSet' ? mayExpandTo(one.value, wanted) : mayApply(one, wanted, owner),
  );
}

/** One that fails has a finding of its own, which must stay the only one. So it takes no sign. */
export function mayBeInFailed(namespace: string, { kustomizations }: Build): boolean {
  return kustomizations.some(({ state, value }) => state === 'failed' && mayApplyIn(namespace, value));
}

/** The same for a link. No operator makes a source, a dependency or a namespace, so a file must have it. */
export function mayLieInFailed(link: Link, build: Build): boolean {
  if (!IN_FILES.includes(link.purpose)) return mayBeInFailed(link.namespace, build);
  const failed = build.kustomizations.filter(({ state }) => state === 'failed');
  // kustomize gives a Namespace the name of the target.
  const renames = (value: JsonObject): boolean =>
    link.purpose === 'namespace' && asKustomization(value).spec.targetNamespace === link.name;
  return failed.some(({ value, mayFind }) => isCollection(value) || renames(value) || (mayFind?.(link) ?? true));
}

function mayApplyIn(namespace: string, kustomization: JsonObject): boolean {
  const { targetNamespace = '' } = asKustomization(kustomization).spec;
  return isCollection(kustomization) || mayShareNamespace({ namespace: targetNamespace }, { namespace });
}

/** As `cluster-apps`, `shop-infra` or `tenant-a`, and unlike `cluster-apps-mail` or `rook-ceph-cluster`. */
function isCollection(kustomization: JsonObject): boolean {
  const name = nameOf(kustomization);
  if (tellingWordsOf(name).length === 0 || sharesWord(name, 'tenant')) return true;
  if (sharesWord(wordsOf(name).at(-1) ?? '', COLLECTIONS)) return true;
  const path = stringAt(kustomization, 'spec', 'path') ?? '';
  const withinCluster = /^(?:\.\/)?clusters?\/[^/]*(.*)/.exec(path)?.[1];
  return holdsPlaceholder(path) || (withinCluster !== undefined && tellingWordsOf(withinCluster).length === 0);
}

function mayApply(kustomization: BuiltKustomization, wanted: Reference, owner: BuiltObject): boolean {
  const { value, leftOut = [], gitBases } = kustomization;
  // It does not make what it needs itself.
  if (value === owner.value) return false;
  // Flux's own manifests, as its makers publish them.
  if (stringAt(value, 'spec', 'sourceRef', 'name') === 'flux-manifests') return false;
  const { targetNamespace } = asKustomization(value).spec;
  const name = nameOf(value);
  const sources = leftOut.length > 0 ? leftOut : [name];
  if (sources.every((one) => OF_DEFINITIONS.test(one))) return wanted.kind === 'CustomResourceDefinition';

  // A remote file is one application's, whatever lists it.
  const mayHoldAny = isCollection(value) && (leftOut.length === 0 || gitBases.length > 0);
  const isBeside = owner.applier === kustomization && !isCollection(value);
  const isNamed = mayBeNamedAfter(wanted, name) || leftOut.some((url) => isInUrl(wanted, url));
  const isRelated = mayHoldAny || isBeside || isNamed || isAwaitedBy(owner, value);
  if (wanted.kind === 'Namespace') return isRelated || targetNamespace === wanted.name;
  if (targetNamespace && !mayShareNamespace({ namespace: targetNamespace }, wanted)) return false;
  // Flux's own objects of all applications share a namespace.
  const isAimedThere = [targetNamespace, name, namespaceOf(value)].includes(wanted.namespace);
  const isOfFlux = wanted.kind === 'Kustomization' || wanted.namespace === 'flux-system';
  return isRelated || (isAimedThere && !isOfFlux);
}

/** The Kustomizations of one application share words, and are siblings rather than parent and child. */
function mayBeNamedAfter({ kind, name }: Reference, maker: string): boolean {
  if (tellingWordsOf(maker).length === 0) return false;
  return kind === 'Kustomization' ? hasWords(name, maker) : isNamedAfter(name, maker);
}

function isInUrl({ kind, name, namespace }: Reference, url: string): boolean {
  const text = url.toLowerCase().replace(/^.*?\/\/[^/]*|-/g, '');
  const words = tellingWordsOf(`${name} ${namespace}`).filter((word) => word.length > 2);
  return kind !== 'Kustomization' && words.some((word) => text.includes(word));
}

/** The object, or the Kustomization that applies it, depends on it. */
function isAwaitedBy(owner: BuiltObject, kustomization: JsonObject): boolean {
  const links = [owner, owner.applier.definition ?? owner].flatMap(linksOf);
  return links.some((link) => link.purpose === 'dependency' && formatId(link) === formatId(idOf(kustomization)));
}

/** What an input fills in is as unknown as a variable can be. */
function mayExpandTo(set: JsonObject, wanted: Reference): boolean {
  const template = stringAt(set, 'spec', 'resourcesTemplate') ?? '';
  if (template.includes(wanted.kind) || template.includes(wanted.name)) return true;
  if (/HelmRelease|Kustomization/.test(template) && template.includes(wanted.namespace)) return true;

  const text = JSON.stringify(listAt(set, 'spec', 'resources'));
  const resources = (JSON.parse(text.replace(ACTION, PLACEHOLDER)) as Json[]).filter(isObject);
  const leadsThere = (resource: JsonObject): boolean => {
    const namespace = stringAt(resource, 'spec', 'targetNamespace') ?? namespaceOf(resource);
    const makesMore = resource.kind === 'HelmRelease' || resource.kind === 'Kustomization';
    return makesMore && wanted.namespace !== ANY_NAMESPACE && mayShareNamespace({ namespace }, wanted);
  };
  return new Declarations(resources).mayHold(wanted) || resources.some(leadsThere);
}
