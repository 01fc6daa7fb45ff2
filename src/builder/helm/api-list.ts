import { FLUX_KINDS, servedVersionsOf } from '../../flux/versions/flux-kinds.js';
import { assumedFlux } from '../../flux/versions/flux.js';
import { builtInTypes, type ServedType, STABLE_TYPES } from '../../flux/versions/kubernetes-kinds.js';
import type { KnownApi } from '../../model/api.js';
import type { JsonObject } from '../../syntax/json.js';
import { isDefinition, kindDefinedBy } from '../api/definitions.js';

export type { ServedType };

type Unscoped = Omit<ServedType, 'namespaced'>;

/** The kinds that one cluster is known to have besides Kubernetes' own. It grows as charts bring definitions. */
export class AddedTypes {
  private readonly types = new Map<string, ServedType>();

  /** `listed` is a real cluster's whole list. */
  constructor(
    readonly listed: KnownApi['listed'],
    fluxVersion: string | undefined,
  ) {
    for (const known of FLUX_KINDS) {
      for (const version of servedVersionsOf(known, assumedFlux(fluxVersion)))
        this.add({ apiVersion: `${known.group}/${version}`, kind: known.kind, namespaced: true });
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

  knowsScopeOf(type: Unscoped): boolean {
    return this.find(type) !== undefined;
  }

  /** A kind that nothing defines is judged by its name. */
  isNamespaced(type: Unscoped): boolean {
    return this.find(type)?.namespaced ?? !/^Cluster[A-Z]|Class$|^PodSecurityPolicy$/.test(type.kind);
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

  private find({ apiVersion, kind }: Unscoped): ServedType | undefined {
    return this.types.get(`${apiVersion}/${kind}`) ?? STABLE_TYPES.find((type) => type.kind === kind);
  }

  private add({ apiVersion, kind, namespaced }: ServedType): void {
    this.types.set(`${apiVersion}/${kind}`, { apiVersion, kind, namespaced });
  }
}

function groupOf({ apiVersion }: ServedType): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}
