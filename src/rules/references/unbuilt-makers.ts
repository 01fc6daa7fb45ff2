import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import { type Build, type BuiltObject, holdsPlaceholder, PLACEHOLDER } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { isObject, type Json, type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import type { Reference } from '../lookup.js';
import { Declarations, mayShareNamespace } from './inventory.js';
import { linksOf } from './links.js';
import { sharesWord } from './made-by-chart.js';
import { ANY_NAMESPACE } from './makers.js';

// Whether a Kustomization or a ResourceSet that is unchecked could make an object.

// A name for many things, and not for one application.
const COLLECTION =
  'app apps applications base cluster clusters common config configs core fleet infra infrastructure platform repositories shared sources tenant tenants';

// A template's action, within one string of JSON.
const ACTION = /<<(?:[^"\\]|\\.)*?>>/g;

export function mayBeMadeByUnchecked(wanted: Reference, owner: BuiltObject, build: Build): boolean {
  if (build.complete) return false;
  const unchecked = build.kustomizations.filter(({ state }) => state === 'unchecked');
  // The build stopped at a limit.
  if (build.kustomizations.every(({ state }) => state === 'built')) return true;
  return unchecked.some(({ value }) =>
    value.kind === 'ResourceSet' ? mayExpandTo(value, wanted) : mayApply(value, wanted, owner),
  );
}

/** One that fails has a finding of its own, which must stay the only one. So it takes no sign. */
export function mayBeInFailed(namespace: string, { kustomizations }: Build): boolean {
  return kustomizations.some(({ state, value }) => {
    if (state !== 'failed') return false;
    const { targetNamespace = '' } = asKustomization(value).spec;
    return sharesWord(nameOf(value), COLLECTION) || mayShareNamespace({ namespace: targetNamespace }, { namespace });
  });
}

function mayApply(kustomization: JsonObject, wanted: Reference, owner: BuiltObject): boolean {
  // It does not make what it needs itself.
  if (kustomization === owner.value) return false;
  const { targetNamespace } = asKustomization(kustomization).spec;
  const path = stringAt(kustomization, 'spec', 'path') ?? '';
  const name = nameOf(kustomization);
  if (sharesWord(name, 'crd crds') && wanted.kind !== 'CustomResourceDefinition') return false;
  const isCollection = sharesWord(name, COLLECTION) || /^(?:\.\/)?clusters?\//.test(path) || holdsPlaceholder(path);
  const isRelated = isCollection || sharesWord(name, wanted.name) || isAwaitedBy(owner, kustomization);
  if (wanted.kind === 'Namespace') return isRelated || targetNamespace === wanted.name;
  if (targetNamespace && !mayShareNamespace({ namespace: targetNamespace }, wanted)) return false;
  // Flux's own objects of all applications share a namespace.
  const isAimedThere = [targetNamespace, name, namespaceOf(kustomization)].includes(wanted.namespace);
  const isOfFlux = wanted.kind === 'Kustomization' || wanted.namespace === 'flux-system';
  return isRelated || (isAimedThere && !isOfFlux);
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
