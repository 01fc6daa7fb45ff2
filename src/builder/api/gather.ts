import { splitApiVersion } from '../../flux/kinds.js';
import type { KnownApi, KnownKind } from '../../model/api.js';
import { isApplied, type ObjectType, typeOf } from '../../model/applied.js';
import { affectedIn, type Build, holdsPlaceholder, type Unchecked } from '../../model/build.js';
import { whyNotServed } from '../../rules/server/serving.js';
import { append } from '../../syntax/lists.js';
import type { ResultCache } from '../cache.js';
import { CannotCheck } from '../stop.js';
import type { Tools } from '../tools.js';
import { builtInKinds } from './built-in-kinds.js';
import type { ClusterFacts } from './cluster.js';
import { definedKinds, keyOf } from './definitions.js';
import { DURATIONS_ONLY, fluxKinds } from './flux-kinds.js';
import { exportedByFlux, type FluxExport } from './flux-program.js';

export interface GatherOptions {
  readonly tools: Tools;
  readonly cache: ResultCache;
  /** Its objects are expected in `build.outside`. */
  readonly cluster?: ClusterFacts;
}

/** Which kinds the build's API server has, with their schemas, and which of the build's kinds are left without one. */
export async function gatherApi(
  build: Omit<Build, 'api'>,
  { tools, cache, cluster }: GatherOptions,
): Promise<{ api: KnownApi; unchecked: Unchecked[] }> {
  const used = typesIn(build);
  const defined = definedKinds(build);

  let exported: FluxExport | undefined;
  let whyNoExport: string | undefined;
  const definedKeys = new Set(defined.map(keyOf));
  const lacking = used.filter((type) => isOfFlux(type.group) && !definedKeys.has(keyOf(type)));
  if (lacking.length > 0) {
    try {
      exported = await exportedByFlux(
        lacking.map(({ group }) => group),
        tools,
        cache,
      );
    } catch (error) {
      if (!(error instanceof CannotCheck)) throw error;
      whyNoExport = error.message;
    }
  }

  // Of two that know a kind, the later knows it better.
  const candidates = [
    ...listedKinds(cluster),
    ...builtInKinds(used, build.kubeVersion),
    ...fluxKinds(exported, build.fluxVersion),
    ...defined,
  ];
  const byKey = new Map(candidates.map((known) => [keyOf(known), known]));
  const api: KnownApi = {
    kinds: [...byKey.values()],
    find: (group, kind) => byKey.get(keyOf({ group, kind })),
    listed: cluster?.listed,
  };
  // A kind or version that does not exist is a finding, and is not said twice.
  const served = used.filter((type) => !whyNotServed(type, { ...build, api })?.isCertain);
  return { api, unchecked: [...(cluster?.unread ?? []), ...withoutSchema(served, api, whyNoExport)] };
}

function isOfFlux(group: string): boolean {
  return /\.(?:toolkit|extensions)\.fluxcd\.io$/.test(group);
}

function typesIn(build: Omit<Build, 'api'>): ObjectType[] {
  const types = affectedIn(build)
    .filter(isApplied)
    .map(({ value }) => typeOf(value));
  const distinct = new Map(types.map((type) => [`${type.apiVersion}/${type.kind}`, type]));
  return [...distinct.values()].filter((type) => !holdsPlaceholder(type));
}

function listedKinds(cluster: ClusterFacts | undefined): KnownKind[] {
  const kinds = new Map<string, KnownKind>();
  for (const [apiVersion, listed = []] of cluster?.listed ?? []) {
    const { group, version } = splitApiVersion(apiVersion);
    for (const { kind, namespaced } of listed) {
      const key = keyOf({ group, kind });
      const versions = new Map(kinds.get(key)?.versions).set(version, undefined);
      kinds.set(key, { group, kind, namespaced, origin: 'cluster', versions });
    }
  }
  return [...kinds.values()];
}

/** The name under which a group without a schema is listed. Flux's share one. */
export function schemaGroupOf(group: string): string {
  return isOfFlux(group) ? 'toolkit.fluxcd.io' : group;
}

function withoutSchema(used: readonly ObjectType[], api: KnownApi, whyNoExport: string | undefined): Unchecked[] {
  const kindsByGroup = new Map<string, string[]>();
  for (const type of used) {
    if (!lacksSchema(type, api)) continue;
    append(kindsByGroup, schemaGroupOf(type.group), type.kind);
  }
  return [...kindsByGroup.keys()].sort().map((group) => {
    const kinds = [...new Set(kindsByGroup.get(group))].sort().join(', ');
    const isBuiltIn = api.kinds.some((known) => known.group === group && known.origin === 'kubernetes');
    const cause = isOfFlux(`.${group}`) && whyNoExport ? `, and ${whyNoExport}` : '';
    const remedy = isBuiltIn ? ' in this version' : `${cause}; pass the definitions by --with, or --kubeconfig`;
    const reason = `no schema for ${kinds}${remedy}`;
    return { kind: 'CustomResourceDefinition', namespace: '', name: group, cause: 'schema', reason };
  });
}

function lacksSchema({ group, version, kind }: ObjectType, api: KnownApi): boolean {
  const schema = api.find(group, kind)?.versions.get(version);
  return schema === undefined || schema === DURATIONS_ONLY;
}
