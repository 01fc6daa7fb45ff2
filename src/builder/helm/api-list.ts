import { FLUX_KINDS, NEWEST_FLUX } from '../../flux/api-versions.js';
import type { KnownApi } from '../../model/api.js';
import { REMOVED_TYPES } from '../../rules/server/removed-versions.js';
import type { JsonObject } from '../../syntax/json.js';
import { isAtLeast } from '../../syntax/minor-version.js';
import { STABLE_TYPES } from '../api/built-in-kinds.js';
import { isDefinition, kindDefinedBy } from '../api/definitions.js';

/** One kind in one version, as discovery lists it. */
export interface ServedType {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

// The release from which a stable kind, or all of an API version, is served.
const STABLE_SINCE: Readonly<Partial<Record<string, string>>> = {
  'admissionregistration.k8s.io/v1/MutatingAdmissionPolicy': '1.36',
  'admissionregistration.k8s.io/v1/MutatingAdmissionPolicyBinding': '1.36',
  'admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy': '1.30',
  'admissionregistration.k8s.io/v1/ValidatingAdmissionPolicyBinding': '1.30',
  'authentication.k8s.io/v1/SelfSubjectReview': '1.28',
  'autoscaling/v2': '1.23',
  'batch/v1/CronJob': '1.21',
  'discovery.k8s.io/v1': '1.21',
  'flowcontrol.apiserver.k8s.io/v1': '1.29',
  'networking.k8s.io/v1/IPAddress': '1.33',
  'networking.k8s.io/v1/ServiceCIDR': '1.33',
  'policy/v1': '1.21',
  'resource.k8s.io/v1': '1.34',
  'storage.k8s.io/v1/CSIStorageCapacity': '1.24',
  'storage.k8s.io/v1/VolumeAttributesClass': '1.34',
};

// These are asked, and never stored.
const UNSTORED = {
  v1: 'Binding ComponentStatus',
  'authentication.k8s.io/v1': 'SelfSubjectReview TokenReview',
  'authorization.k8s.io/v1':
    'LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview',
};

/** What a Kubernetes release serves when nothing is switched on or added. */
export function builtInTypes(kubeVersion: string): ServedType[] {
  const unstored = Object.entries(UNSTORED).flatMap(([apiVersion, kinds]) =>
    kinds.split(' ').map((kind) => ({ apiVersion, kind, namespaced: /^(?:Binding|Local)/.test(kind) })),
  );
  const stable = [...STABLE_TYPES, ...unstored].filter(({ apiVersion, kind }) =>
    isAtLeast(kubeVersion, STABLE_SINCE[`${apiVersion}/${kind}`] ?? STABLE_SINCE[apiVersion] ?? '1.0'),
  );
  // The admission policies were never on by default in their beta.
  const betas = REMOVED_TYPES.filter(
    ({ release, kind }) => !isAtLeast(kubeVersion, release) && !kind.includes('Admission'),
  );
  const scopeOf = (kind: string): boolean => STABLE_TYPES.find((type) => type.kind === kind)?.namespaced ?? false;
  return [...stable, ...betas.map(({ apiVersion, kind }) => ({ apiVersion, kind, namespaced: scopeOf(kind) }))];
}

/** The kinds that one cluster is known to have besides Kubernetes' own. It grows as charts bring definitions. */
export class AddedTypes {
  private readonly types = new Map<string, ServedType>();

  /** `listed` is a real cluster's whole list. */
  constructor(
    readonly listed: KnownApi['listed'],
    fluxVersion = NEWEST_FLUX,
  ) {
    for (const { group, kind, versions } of FLUX_KINDS) {
      for (const [version, { since = '0.0', removedIn }] of Object.entries(versions)) {
        const isServed = isAtLeast(fluxVersion, since) && !(removedIn && isAtLeast(fluxVersion, removedIn));
        if (isServed) this.add({ apiVersion: `${group}/${version}`, kind, namespaced: true });
      }
    }
    for (const [apiVersion, kinds = []] of listed ?? []) for (const kind of kinds) this.add({ ...kind, apiVersion });
  }

  /** Takes note of an object if it is a CustomResourceDefinition. */
  learn(value: JsonObject): void {
    const known = isDefinition(value) ? kindDefinedBy(value) : undefined;
    if (!known) return;
    const { group, kind, namespaced, versions } = known;
    for (const version of versions.keys()) this.add({ apiVersion: `${group}/${version}`, kind, namespaced });
  }

  /** A kind that nothing defines is judged by its name. */
  isNamespaced({ apiVersion, kind }: Omit<ServedType, 'namespaced'>): boolean {
    const known = this.types.get(`${apiVersion}/${kind}`) ?? STABLE_TYPES.find((type) => type.kind === kind);
    return known?.namespaced ?? !/^Cluster[A-Z]|Class$|^PodSecurityPolicy$/.test(kind);
  }

  /** The API list for a chart. Only the groups that it names are added, so that no other renders it again. */
  listFor(kubeVersion: string, names: (group: string) => boolean): ServedType[] {
    const builtIn = builtInTypes(kubeVersion);
    const ownGroups = new Set(builtIn.map(groupOf));
    const groups = new Set([...this.types.values()].map(groupOf));
    const wanted = new Set([...groups].filter((group) => ownGroups.has(group) || names(group)));
    const added = [...this.types].filter(([, type]) => wanted.has(groupOf(type)));
    const sorted = added.sort(([one], [other]) => (one < other ? -1 : 1)).map(([, type]) => type);
    return this.listed ? sorted : [...builtIn, ...sorted];
  }

  private add({ apiVersion, kind, namespaced }: ServedType): void {
    this.types.set(`${apiVersion}/${kind}`, { apiVersion, kind, namespaced });
  }
}

function groupOf({ apiVersion }: ServedType): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}
