import { type FluxKind, findFluxKind, servedVersionsOf } from '../../flux/versions/flux-kinds.js';
import { assumedFlux, fluxHas, isFluxNewerThan, NEWEST_FLUX } from '../../flux/versions/flux.js';
import { kubernetesThatRemoved } from '../../flux/versions/kubernetes-kinds.js';
import { isKubernetesNewerThan, kubernetesHas, NEWEST_KUBERNETES } from '../../flux/versions/kubernetes.js';
import type { KnownApi, KnownKind } from '../../model/api.js';
import type { ObjectType } from '../../model/applied.js';
import { nearest } from '../../syntax/nearest.js';

export interface Server {
  readonly api: KnownApi;
  readonly fluxVersion: string | undefined;
  readonly kubeVersion: string | undefined;
}

export interface NotServed {
  readonly field: 'apiVersion' | 'kind';
  readonly message: string;
  readonly isCertain: boolean;
  /** No supported cluster serves it, so it holds for a remote one too. */
  readonly isUniversal?: boolean;
}

const STABLE = /^v\d+$/;
const PRERELEASE = /^v\d+(?:alpha|beta)\d+$/;

/** Undefined when the API server has this kind in this version, or may have. */
export function whyNotServed(type: ObjectType, server: Server): NotServed | undefined {
  const known = server.api.find(type.group, type.kind);
  const ofFlux = findFluxKind(type.group, type.kind);
  if (known?.origin === 'definition') return byDefinition(type, known, ofFlux, server);
  if (ofFlux) return byFluxRelease(type, ofFlux, server);
  if (known?.origin === 'flux') return undefined;
  return byKubernetesRelease(type, server) ?? byCluster(type, server) ?? byKubernetes(type, known, server);
}

function byDefinition(
  type: ObjectType,
  known: KnownKind,
  ofFlux: FluxKind | undefined,
  server: Server,
): NotServed | undefined {
  if (known.otherFlux && ofFlux) return byFluxRelease(type, ofFlux, server);
  if (known.versions.has(type.version)) return undefined;
  const message = `the definition of ${type.kind} does not serve this version${adviceFor(known)}`;
  return { field: 'apiVersion', message, isCertain: known.doubt === undefined };
}

function byFluxRelease(type: ObjectType, known: FluxKind, { fluxVersion }: Server): NotServed | undefined {
  const { group, version, kind } = type;
  const current = servedVersionsOf(known, assumedFlux(fluxVersion)).at(-1);
  const advice = current ? `write ${group}/${current}` : 'upgrade Flux first';
  const field = 'apiVersion';

  if (!Object.hasOwn(known.versions, version)) {
    if (isFluxNewerThan(NEWEST_FLUX, fluxVersion) === 'yes') return undefined;
    return { field, message: `Flux has no ${kind} in this version; ${advice}`, isCertain: true, isUniversal: true };
  }
  const { since, removedIn } = known.versions[version] ?? {};
  if (fluxHas({ since }, fluxVersion) === 'no')
    return { field, message: `Flux serves ${kind} in ${version} only from ${since}; ${advice}`, isCertain: true };
  const isStillServed = fluxHas({ removedIn }, fluxVersion);
  if (isStillServed === 'yes') return undefined;
  const message = `Flux no longer serves ${kind} in ${version} from ${removedIn}; ${advice}`;
  return { field, message, isCertain: isStillServed === 'no' };
}

function byKubernetesRelease(type: ObjectType, { api, kubeVersion }: Server): NotServed | undefined {
  const removedIn = kubernetesThatRemoved(type);
  const isStillServed = kubernetesHas({ removedIn }, kubeVersion);
  if (isStillServed === 'yes') return undefined;
  const successor = api.find(type.group, type.kind) ?? builtInKinds(api).find(({ kind }) => kind === type.kind);
  const advice = successor ? adviceFor(successor) : '; remove it, as nothing replaces the kind';
  return {
    field: 'apiVersion',
    message: `Kubernetes no longer serves ${type.kind} in ${type.apiVersion} from ${removedIn}${advice}`,
    isCertain: isStillServed === 'no',
    isUniversal: kubernetesHas({ removedIn }, undefined) === 'no',
  };
}

// Only for Kubernetes' own kinds: any other may come with a chart that is yet to be installed.
function byCluster({ apiVersion, group, kind }: ObjectType, { api }: Server): NotServed | undefined {
  const { listed } = api;
  if (!listed || api.find(group, kind)?.origin !== 'kubernetes') return undefined;
  const hasKind = (name: string): boolean => listed.get(name)?.some((one) => one.kind === kind) ?? false;
  const didNotAnswer = listed.has(apiVersion) && listed.get(apiVersion) === undefined;
  if (didNotAnswer || hasKind(apiVersion)) return undefined;
  const served = [...listed.keys()].find((name) => name.startsWith(`${group}/`) && hasKind(name));
  const message = `the cluster does not serve ${kind} in this version${served ? `; write ${served}` : ''}`;
  return { field: 'apiVersion', message, isCertain: true };
}

function byKubernetes(type: ObjectType, known: KnownKind | undefined, server: Server): NotServed | undefined {
  const { group, version, kind } = type;
  const isNewer = isKubernetesNewerThan(NEWEST_KUBERNETES, server.kubeVersion) === 'yes';
  const certainty = { isCertain: !isNewer, isUniversal: true };
  if (known?.origin === 'kubernetes') {
    // A cluster may have an alpha or beta version switched on.
    if (known.versions.has(version) || PRERELEASE.test(version)) return undefined;
    return {
      field: 'apiVersion',
      message: `Kubernetes has no ${kind} in this version${adviceFor(known)}`,
      ...certainty,
    };
  }
  if (known || kubernetesThatRemoved(type)) return undefined;

  const builtIn = builtInKinds(server.api);
  const siblings = builtIn.filter((one) => one.group === group).map((one) => one.kind);
  // A definition's group must have a dot, so any other is Kubernetes' or nobody's.
  if (siblings.length === 0 && group.includes('.')) return undefined;
  const home = server.api.kinds.find((one) => one.kind === kind && (one.origin === 'kubernetes' || group === ''));
  if (home) return { field: 'apiVersion', message: `this API group has no ${kind}${adviceFor(home)}`, ...certainty };
  const meant = nearest(kind, siblings);
  if (meant) return { field: 'kind', message: `Kubernetes has no such kind; write "${meant}"`, ...certainty };
  if (group !== '') return undefined;
  return { field: 'apiVersion', message: `Kubernetes has no ${kind} here; write GROUP/VERSION`, ...certainty };
}

function builtInKinds(api: KnownApi): KnownKind[] {
  return api.kinds.filter(({ origin }) => origin === 'kubernetes');
}

function adviceFor({ group, versions }: KnownKind): string {
  const names = [...versions.keys()];
  const best = names.findLast((name) => STABLE.test(name)) ?? names.at(-1);
  if (!best) return '';
  return `; write ${group ? `${group}/${best}` : best}`;
}
