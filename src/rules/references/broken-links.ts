import { splitApiVersion } from '../../flux/kinds.js';
import { namespaceOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import { type Build, type BuildFault, holdsPlaceholder } from '../../model/build.js';
import { type FieldPath, formatField, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { builtInKind, isBuiltInGroup } from '../patches/built-in-kinds.js';
import { type Clue, clueFor, hintFor } from './clues.js';
import { ANY_NAMESPACE } from './declared.js';
import { hasKubeConfig, inventoryOf } from './inventory.js';
import { type Link, linksOf, type Purpose } from './links.js';
import { mayBeMadeByChart } from './made-by-chart.js';

export interface BrokenLink extends Link {
  readonly clue: Clue | undefined;
}

/** Every cluster has these, or its provider brings them. */
export const GIVEN_NAMESPACE =
  /^(?:default|flux-system|kube-(?:system|public|node-lease)|openshift(?:-.*)?|g[km][ep]-.*)$/;

export const brokenLinksOf = oncePer((build: Build): BrokenLink[] => {
  // A Kustomization that fails may hold anything, and has a finding of its own.
  if (build.kustomizations.some(({ state }) => state === 'failed')) return [];
  const inventory = inventoryOf(build);
  // The namespace of whatever exists outside Git exists too.
  const roots = build.kustomizations.slice(0, 1).map(({ value }) => value);
  const settledNamespaces = new Set([...roots, ...build.outside].map(namespaceOf));

  const broken: BrokenLink[] = [];
  for (const link of build.objects.filter(({ applier }) => !hasKubeConfig(applier)).flatMap(linksOf)) {
    if (isUnknown(link) || inventory.mayHold(link)) continue;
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
export function* faultsOfLinks(build: Build, purpose: Purpose, effect: string): Iterable<BuildFault> {
  for (const link of brokenLinksOf(build)) {
    if (link.purpose !== purpose) continue;
    const { kind, name, namespace, optional, clue } = link;
    const where =
      namespace === ANY_NAMESPACE ? '' : namespace ? ` in namespace "${namespace}"` : ' without a namespace';
    const advice =
      clue?.advice ??
      `${hintFor(link, build)}create it, correct the name, or pass it with --with if it exists outside Git`;
    const cause = `nothing creates ${kind} "${name}"${where}`;
    yield {
      object: link.owner,
      field: fieldToMend(link),
      message: `${cause}, so ${optional ? 'Flux skips it' : effect}; ${advice}`,
    };
  }
}

function fieldToMend({ purpose, owner, field, clue }: BrokenLink): FieldPath {
  const kindField = [...field.slice(0, -1), 'kind'];
  const hasKind = purpose !== 'dependency' && valueAt(owner.value, ...kindField) !== undefined;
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
  if (!clue && !build.complete) return false;
  if (!clue && link.purpose === 'health' && mayBeMadeByOperator(link, build)) return false;
  return !mayBeMadeByChart(link, build);
}

/** Flux's own objects aside, whatever a health check names may be an operator's work, or come with the cluster. */
function mayBeMadeByOperator({ kind, namespace }: Link, { objects }: Build): boolean {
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
