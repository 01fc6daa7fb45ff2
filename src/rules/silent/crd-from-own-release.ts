import { splitApiVersion } from '../../flux/kinds.js';
import { nameOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import type { Build, BuiltObject } from '../../model/build.js';
import type { BuiltRelease } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';
import type { JsonObject } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import { releasesNamedFor } from '../definitions/custom-resources.js';
import { hasKubeConfig } from '../references/inventory.js';
import { isBootstrappedByHelm } from '../references/outside-flux.js';

export const crdFromOwnRelease: BuildRule = {
  id: 'crd-from-own-release',
  summary: 'A custom resource is applied together with the release that brings its CRD',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    // A Kustomization that was not built may hold the CRDs.
    if (build.kustomizations.some(({ state }) => state !== 'built') || isBootstrappedByHelm(build)) return;
    // What a chart brings comes too late, so only the other definitions count.
    const definitions = [...build.objects.map(({ value }) => value), ...build.outside].filter(isDefinition);
    const knownGroups = new Set(definitions.map(groupDefinedBy));
    for (const [group, resources] of customResourcesOf(build)) {
      if (knownGroups.has(group)) continue;
      const [release, ...others] = bringersOf(group, build);
      if (!release || hasKubeConfig(release) || others.some(({ applier }) => applier !== release.applier)) continue;
      const object = resources.find(({ applier }) => applier === release.applier);
      if (!object) continue;
      const cause = `the CRD of this kind seems to come with HelmRelease ${nameOf(release.value)}`;
      const effect = 'which the same Kustomization applies, so on a new cluster neither is applied';
      const remedy = 'move this object to a Kustomization that depends on this one, and give this one wait: true';
      yield { object, field: ['kind'], message: `${cause}, ${effect}; ${remedy}` };
    }
  },
};

function isDefinition(value: JsonObject): boolean {
  return value.kind === 'CustomResourceDefinition';
}

function groupDefinedBy(definition: JsonObject): string {
  return nameOf(definition).replace(/^[^.]*\./, '');
}

/** The name counts even for a rendered chart, since its operator may install the definitions. */
function bringersOf(group: string, build: Build): BuiltObject[] {
  const named = releasesNamedFor(group, build);
  const brings = ({ definition, objects }: BuiltRelease): boolean =>
    objects.some(({ value }) => isDefinition(value) && groupDefinedBy(value) === group) || named.includes(definition);
  return build.releases.filter(brings).map(({ definition }) => definition);
}

function customResourcesOf({ objects }: Build): Map<string, BuiltObject[]> {
  const byGroup = new Map<string, BuiltObject[]>();
  for (const object of objects) {
    const { group } = splitApiVersion(asObject(object.value).apiVersion ?? '');
    if (group.includes('.') && !/\.(?:k8s|fluxcd)\.io$/.test(group)) append(byGroup, group, object);
  }
  return byGroup;
}
