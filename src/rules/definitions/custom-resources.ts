import { isApplied, isRemote, typeOf } from '../../model/applied.js';
import { allObjectsOf, type Build, type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { isSettled } from '../../model/release.js';
import { stringAt } from '../../syntax/json.js';
import { groupBy } from '../../syntax/lists.js';
import { oncePer } from '../../syntax/memoize.js';
import { isCustomGroup } from '../patches/built-in-kinds.js';
import { inventoryOf } from '../references/inventory.js';
import { chartNamesOf, chartsBringing, isBootstrappedByHelm } from '../references/outside-flux.js';

// The groups that come with a cloud, a distribution or a network plugin, before Flux does.
const OF_PLATFORM = new RegExp(
  `(?:^|\\.)(?:${[
    'k8s.io x-k8s.io fluxcd.controlplane.io gke.io google.com googleapis.com k8s.aws amazonaws.com azure.com karpenter.sh',
    'openshift.io operators.coreos.com cattle.io traefik.io containo.us k0sproject.io talos.dev',
    'cilium.io projectcalico.org tigera.io cni.cncf.io',
  ]
    .join(' ')
    .replaceAll('.', '\\.')
    .replaceAll(' ', '|')})$`,
);

export function isOfPlatform(group: string): boolean {
  return OF_PLATFORM.test(group);
}

/** `GROUP/KIND`. */
export function typeKeyOf({ value }: BuiltObject): string {
  const { group, kind } = typeOf(value);
  return `${group}/${kind}`;
}

export function definedKeyOf(definition: unknown): string {
  return `${stringAt(definition, 'spec', 'group')}/${stringAt(definition, 'spec', 'names', 'kind')}`;
}

/** It is applied, and to this cluster. */
export function isHere(object: BuiltObject): boolean {
  return isApplied(object) && !isRemote(object);
}

export const objectsHereIn = oncePer((build: Build): BuiltObject[] => allObjectsOf(build).filter(isHere));

/** Those that the cluster is sure to be sent, by their type's key. */
export function customResourcesIn(build: Build): Map<string, BuiltObject[]> {
  const resources = objectsHereIn(build).filter(({ value, rendering }) => {
    const type = typeOf(value);
    const isCustom = type.group.includes('.') && isCustomGroup(type.group) && !holdsPlaceholder(type);
    return isCustom && (!rendering || isSettled(rendering));
  });
  return groupBy(resources, typeKeyOf);
}

/** The HelmReleases that are named after a group. Their chart or their operator is likely to bring it. */
export function releasesNamedFor(group: string, build: Build): BuiltObject[] {
  const charts = chartsBringing(group);
  return inventoryOf(build).releases.filter(({ value }) => chartNamesOf(value).some((name) => charts.includes(name)));
}

/** Flux applies all that the repository shows, and it is the first to apply anything. */
export function showsAllDefinitions(build: Build): boolean {
  return build.complete && !isBootstrappedByHelm(build);
}
