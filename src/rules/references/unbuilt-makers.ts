import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import { allObjectsOf, appliersOf, type Build, type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { type JsonObject, stringAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import type { Reference } from '../lookup.js';
import { mayShareNamespace } from './inventory.js';
import { linksOf } from './links.js';
import { sharesWord } from './made-by-chart.js';

// Whether a Kustomization or a ResourceSet that is unchecked could make an object.

// A name for many things, and not for one application.
const COLLECTION =
  'app apps applications base cluster clusters common config configs core fleet infra infrastructure platform repositories shared sources tenant tenants';

const uncheckedIn = oncePer((build: Build) => {
  const ids = new Set(build.unchecked.map(formatId));
  const values = allObjectsOf(build).map(({ value }) => value);
  return {
    kustomizations: build.kustomizations.filter(({ state }) => state === 'unchecked').map(({ value }) => value),
    sets: values.filter((value) => value.kind === 'ResourceSet' && ids.has(formatId(idOf(value)))),
  };
});

export function mayBeMadeByUnchecked(wanted: Reference, owner: BuiltObject, build: Build): boolean {
  if (build.complete) return false;
  const { kustomizations, sets } = uncheckedIn(build);
  // The build stopped at a limit.
  if (kustomizations.length + sets.length === 0) return true;
  return kustomizations.some((one) => mayApply(one, wanted, owner)) || sets.some((set) => mayExpandTo(set, wanted));
}

function mayApply(kustomization: JsonObject, wanted: Reference, owner: BuiltObject): boolean {
  // It does not make what it needs itself.
  if (kustomization === owner.value) return false;
  const { targetNamespace } = asKustomization(kustomization).spec;
  const path = stringAt(kustomization, 'spec', 'path') ?? '';
  const name = nameOf(kustomization);
  const isCollection = sharesWord(name, COLLECTION) || /(?:^|\/)clusters?\//.test(path) || holdsPlaceholder(path);
  const isRelated = isCollection || sharesWord(name, wanted.name) || isAwaitedBy(owner, kustomization);
  if (wanted.kind === 'Namespace') return isRelated || targetNamespace === wanted.name;
  if (targetNamespace && !mayShareNamespace({ namespace: targetNamespace }, wanted)) return false;
  // Flux's own objects of all applications share a namespace.
  const isAimedThere = [targetNamespace, name, namespaceOf(kustomization)].includes(wanted.namespace);
  const isOfFlux = wanted.kind === 'Kustomization' || wanted.namespace === 'flux-system';
  return isRelated || (isAimedThere && !isOfFlux);
}

/** A Kustomization that leads to the object depends on it. */
function isAwaitedBy(owner: BuiltObject, kustomization: JsonObject): boolean {
  const links = appliersOf(owner).flatMap(({ definition }) => (definition ? linksOf(definition) : []));
  return links.some((link) => link.purpose === 'dependency' && formatId(link) === formatId(idOf(kustomization)));
}

function mayExpandTo(set: JsonObject, { kind, name, namespace }: Reference): boolean {
  const text = JSON.stringify(set.spec ?? {});
  if (text.includes(kind) || text.includes(name)) return true;
  return /HelmRelease|Kustomization/.test(text) && (namespaceOf(set) === namespace || text.includes(namespace));
}
