import { splitApiVersion } from '../../flux/kinds.js';
import { namespaceOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import { isApplied, isRemote, typeOf } from '../../model/applied.js';
import { allObjectsOf, type Build, type BuildFault, type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { formatId } from '../../model/object-id.js';
import { type FieldPath, formatField, type JsonObject, stringAt, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { builtInKind, isBuiltInGroup } from '../patches/built-in-kinds.js';
import { type Clue, clueFor, hintFor, mayBeLeftOver } from './clues.js';
import { inventoryOf } from './inventory.js';
import { type Link, linksOf } from './links.js';
import { mayBeMadeByChart } from './made-by-chart.js';
import { ANY_NAMESPACE } from './makers.js';
import type { Purpose } from './namers.js';
import { COMMON_KIND, mayBeMadeByOperator } from './operators.js';
import { mayComeFromBootstrap } from './outside-flux.js';
import { mayBeMadeByUnchecked, mayLieInFailed } from './unbuilt-makers.js';

export interface BrokenLink extends Link {
  readonly clue: Clue | undefined;
}

/** Every cluster has these, or its provider brings them. */
export const GIVEN_NAMESPACE =
  /^(?:default|flux-system|kube-(?:system|public|node-lease)|openshift(?:-.*)?|g[km][ep]-.*)$/;

// A distribution, a cloud or an operator may bring these, or a controller serves them without an object.
const GIVEN_INGRESS_CLASS =
  /^(?:alb|avi-lb|cilium|cloudflare-tunnel|contour|haproxy|istio|kong|nginx|ngrok|pomerium|public|tailscale|traefik)$|^(?:gce|azure|openshift|webapprouting)/;

/** Those that Flux or Helm applies to this cluster. */
export const judgedObjectsOf = oncePer((build: Build): BuiltObject[] =>
  allObjectsOf(build).filter((object) => !isRemote(object)),
);

/** Those whose names are known. What a chart renders for Flux has no line of its own to mend. */
export const judgedLinksOf = oncePer((build: Build): Link[] =>
  judgedObjectsOf(build)
    .flatMap(linksOf)
    .filter((link) => !link.isInValues || uncheckedReleasesOf(build).has(link.owner.value))
    .map((link) => inKnownScope(link, build))
    .filter((link) => (link.purpose === 'object' ? isApplied(link.owner) : !link.owner.rendering) && !isUnknown(link)),
);

const uncheckedReleasesOf = oncePer(
  ({ releases }: Build) =>
    new Set(releases.flatMap((one) => (one.state === 'unchecked' ? [one.definition.value] : []))),
);

/** A health check on a custom resource needs a namespace, if its definition says that the kind has one. */
function inKnownScope(link: Link, { api }: Build): Link {
  if (link.purpose !== 'health' || link.namespace !== ANY_NAMESPACE) return link;
  const { group } = splitApiVersion(stringAt(link.owner.value, ...link.field.slice(0, -1), 'apiVersion') ?? '');
  return api.find(group, link.kind)?.namespaced ? { ...link, namespace: '' } : link;
}

export const brokenLinksOf = oncePer((build: Build): BrokenLink[] =>
  unmetLinksOf(build).filter((link) => !mayBeOfChart(link, build)),
);

/** Nothing makes what they name, unless a chart does so unseen. */
export const unmetLinksOf = oncePer((build: Build): BrokenLink[] => {
  const inventory = inventoryOf(build);
  // The namespace of whatever exists outside Git exists too.
  const roots = build.kustomizations.slice(0, 1).map(({ value }) => value);
  const settledNamespaces = new Set([...roots, ...build.outside].map(namespaceOf));

  const broken: BrokenLink[] = [];
  for (const link of judgedLinksOf(build)) {
    if (inventory.mayHold(link) || (link.optional && link.purpose === 'object')) continue;
    if (mayLieInFailed(link, build)) continue;
    if (link.purpose === 'namespace') {
      if (GIVEN_NAMESPACE.test(link.name) || settledNamespaces.has(link.name) || !needsNamespace(link)) continue;
      settledNamespaces.add(link.name);
    }
    const clue = clueFor(link, build);
    if (isWorthSaying(link, clue, build)) broken.push({ ...pointedAtCause(link), clue });
  }
  return broken;
});

/** The findings of one rule. `effect` says what Flux does without the object. */
export function faultsOfLinks(build: Build, purpose: Purpose, effect: string): BuildFault[] {
  const links = brokenLinksOf(build).filter((link) => link.purpose === purpose);
  return links.map((link) => faultOf(link, build, link.optional ? 'Flux skips it' : effect));
}

export function faultOf(link: BrokenLink, build: Build, effect: string): BuildFault {
  const { kind, name, namespace, clue } = link;
  const usual = `${hintFor(link, build)}create it, correct the name, or pass it with --with if it exists outside Git`;
  const advice = clue?.advice ?? (namespace === '' ? 'add its namespace, for which there is no default' : usual);
  return {
    object: link.owner,
    field: fieldToMend(link),
    excerpt: link.excerpt,
    message: `nothing creates ${kind} "${name}"${inNamespace(namespace)}, so ${effect}; ${advice}`,
    // The advice changes with the neighbours, and with how much is built.
    evidence: formatId(link),
  };
}

export function inNamespace(namespace: string): string {
  if (namespace === ANY_NAMESPACE) return '';
  return namespace ? ` in namespace "${namespace}"` : ' without a namespace';
}

/** Whether the object would be in Git if it were anywhere. */
export function belongsInGit({ kind, name, namespace, isWeak, clue }: BrokenLink, build: Build): boolean {
  if (clue && !(isWeak && clue.type === 'namespace')) return true;
  if (isWeak || mayBeLeftOver({ kind, name }) || (COMMON_KIND.test(kind) && isProviders(namespace))) return false;
  if (kind === 'IngressClass') return !GIVEN_INGRESS_CLASS.test(name) && inventoryOf(build).ofKind(kind).length > 0;
  // The others often come with the platform, so they are judged where Git manages the kind.
  if (COMMON_KIND.test(kind) && kind !== 'Secret') return true;
  const inventory = inventoryOf(build);
  return inventory.ofKind(kind).some((declared) => {
    const maker = inventory.makerOf(declared);
    // That certificates are issued does not tell where passwords come from.
    const isIssued = kind === 'Secret' && /^(?:Certificate|Ingress|Gateway)$/.test(typeOf(declared.maker).kind);
    return maker !== undefined && !maker.rendering && !isIssued;
  });
}

/** The cluster's provider, or Flux's bootstrap, puts objects there. */
export function isProviders(namespace: string): boolean {
  return namespace !== 'default' && GIVEN_NAMESPACE.test(namespace);
}

function fieldToMend({ purpose, owner, field, clue }: BrokenLink): FieldPath {
  const kindField = [...field.slice(0, -1), 'kind'];
  const hasKind =
    purpose !== 'dependency' && field.at(-1) === 'name' && valueAt(owner.value, ...kindField) !== undefined;
  return clue?.type === 'kind' && hasKind ? kindField : field;
}

function isUnknown({ kind, name, namespace, owner, field }: Link): boolean {
  if (holdsPlaceholder([kind, name, namespace])) return true;
  // A variable that is undefined, or that nothing substitutes, has a finding of its own.
  if (`${name}${namespace}`.includes('${')) return true;
  const uses = owner.substitution?.uses ?? [];
  return uses.some(
    (use) => use.state === 'undefined' && !use.hasDefault && formatField(use.field) === formatField(field),
  );
}

/** kustomize gives a namespace to any custom resource, and the API server drops it for a kind that has none. */
function needsNamespace({ owner }: Link): boolean {
  const { apiVersion = '', kind = '' } = asObject(owner.value);
  const { group } = splitApiVersion(apiVersion);
  return group.endsWith('.toolkit.fluxcd.io') || (isBuiltInGroup(group) && builtInKind(kind)?.clusterScoped === false);
}

function isWorthSaying(link: Link, clue: Clue | undefined, build: Build): boolean {
  if (clue?.type === 'unlisted' || clue?.type === 'hash') return true;
  if (link.optional) return false;
  // Whatever makes it, that is in a namespace.
  if (link.purpose === 'health' && link.namespace === '') return true;
  if (!clue && mayBeMadeByUnchecked(link, link.owner, build)) return false;
  if (!clue && link.purpose === 'namespace' && mayComeFromBootstrap(link.name, build)) return false;
  if (!clue && link.purpose === 'health' && mayComeWithCluster(link, build)) return false;
  return link.purpose !== 'object' || !mayBeMadeByOperator(link, build, suspectOf({ ...link, clue }));
}

function mayBeOfChart(link: BrokenLink, build: Build): boolean {
  const { clue, purpose, namespace, isInValues } = link;
  if (clue?.type === 'unlisted' || clue?.type === 'hash' || clue?.type === 'spare') return false;
  if (purpose === 'health' && namespace === '') return false;
  const others = build.releases.filter(({ definition }) => !isInValues || definition.value !== suspectOf(link));
  return mayBeMadeByChart(link, build, others);
}

/** With a like name at hand, the object that names it is not taken to make it. */
function suspectOf({ clue, owner }: BrokenLink): JsonObject | undefined {
  return clue?.type === 'name' || clue?.type === 'spare' ? owner.value : undefined;
}

/** Flux's own objects aside, whatever a health check names may be an operator's work, or come with the cluster. */
function mayComeWithCluster({ kind, namespace }: Link, { objects }: Build): boolean {
  if (/^(?:Kustomization|HelmRelease)$|Repository$/.test(kind)) return false;
  if (namespace === ANY_NAMESPACE || GIVEN_NAMESPACE.test(namespace)) return true;
  return objects.some(({ value }) => {
    const { group } = splitApiVersion(asObject(value).apiVersion ?? '');
    return namespaceOf(value) === namespace && !isBuiltInGroup(group) && !group.endsWith('.toolkit.fluxcd.io');
  });
}

/** A namespace that a Kustomization imposes is written there, and not in its objects. */
function pointedAtCause(link: Link): Link {
  const { definition, value } = link.owner.applier;
  if (link.purpose !== 'namespace' || link.field[0] !== 'metadata' || !definition) return link;
  if (asKustomization(value).spec.targetNamespace !== link.name) return link;
  return { ...link, owner: definition, field: ['spec', 'targetNamespace'] };
}
