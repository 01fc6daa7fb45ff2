import pLimit from 'p-limit';
import { nameOf } from '../../flux/metadata.js';
import { flag, listOf, shape, text } from '../../flux/view.js';
import { ApiClient, ApiError, hasCode } from '../../kube/api-client.js';
import { loadContext } from '../../kube/kubeconfig.js';
import { pagesOf } from '../../kube/pages.js';
import type { KnownApi, ListedKind } from '../../model/api.js';
import type { Unchecked } from '../../model/build.js';
import { isObject, type JsonObject } from '../../syntax/json.js';
import { fluxVersionOf } from './definitions.js';

const CALLS_AT_ONCE = 8;
// A ConfigMap or a definition may have a megabyte.
const PAGE_SIZE = '100';

export interface ClusterFacts {
  /** As `v1.34.3`, with any vendor's suffix. */
  readonly serverVersion: string | undefined;
  /** As `2.8`; undefined when Flux is not installed, or its definitions may not be read. */
  readonly fluxVersion: string | undefined;
  /** ConfigMaps, Namespaces and CustomResourceDefinitions. */
  readonly objects: JsonObject[];
  readonly listed: KnownApi['listed'];
  /** What the user may not read. `gatherApi` hands it on. */
  readonly unread: readonly Unchecked[];
}

const asVersion = shape({ gitVersion: text }).view;
const asGroups = shape({ groups: listOf(shape({ versions: listOf(shape({ groupVersion: text })) })) }).view;
const asResources = shape({ resources: listOf(shape({ name: text, kind: text, namespaced: flag })) }).view;

/** Only ever reads, and never a Secret. Rejects when the cluster cannot be reached or refuses the credentials. */
export async function readCluster(kubeconfig: string, { offline = false } = {}): Promise<ClusterFacts> {
  const context = loadContext(kubeconfig);
  const isOnThisMachine =
    /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(context.server.hostname) && !context.cluster['proxy-url'];
  if (offline && !isOnThisMachine)
    throw new Error(`--offline forbids reading the cluster at ${context.server.origin}; drop one of the flags`);
  try {
    return await new FactsReader(new ApiClient(context)).read();
  } catch (error) {
    const reason = (error as Error).message;
    throw new Error(`cannot read the cluster at ${context.server.origin}: ${reason}`, { cause: error });
  }
}

class FactsReader {
  private readonly unread: Unchecked[] = [];
  private readonly inTurn = pLimit(CALLS_AT_ONCE);

  constructor(private readonly client: ApiClient) {}

  async read(): Promise<ClusterFacts> {
    const version = await unlessForbidden(this.get('/version'));
    if (!version) this.passOver('Cluster', "may not read the cluster's version; pass --kube-version");
    const [listed, definitions, namespaces] = await Promise.all([
      this.listApis(),
      this.listOrPassOver('apiextensions.k8s.io/v1', 'CustomResourceDefinition'),
      this.listOrPassOver('v1', 'Namespace'),
    ]);
    const configMaps = await this.listConfigMaps(namespaces);
    const flux = definitions.find((definition) => nameOf(definition) === 'kustomizations.kustomize.toolkit.fluxcd.io');
    return {
      serverVersion: asVersion(version).gitVersion,
      fluxVersion: flux && fluxVersionOf(flux),
      objects: [...definitions, ...namespaces, ...configMaps],
      listed,
      unread: this.unread.toSorted((one, other) =>
        `${one.kind}/${one.namespace}`.localeCompare(`${other.kind}/${other.namespace}`),
      ),
    };
  }

  private async listApis(): Promise<KnownApi['listed']> {
    const list = await unlessForbidden(this.get('/apis'));
    if (!list) {
      this.passOver('Cluster', "may not read the cluster's list of APIs");
      return undefined;
    }
    const grouped = asGroups(list).groups.flatMap(({ versions }) => versions.flatMap((one) => one.groupVersion ?? []));
    const entries = ['v1', ...grouped].map(async (apiVersion) => [apiVersion, await this.kindsOf(apiVersion)] as const);
    return new Map(await Promise.all(entries));
  }

  private async kindsOf(apiVersion: string): Promise<ListedKind[] | undefined> {
    try {
      const { resources } = asResources(await this.get(pathOf(apiVersion)));
      // A name with a slash is a subresource's.
      return resources.flatMap(({ name: plural = '', kind = '', namespaced = false }) =>
        plural.includes('/') ? [] : { kind, plural, namespaced },
      );
    } catch (error) {
      // An aggregated API, such as the metrics server's, is often down.
      if (error instanceof ApiError) return undefined;
      throw error;
    }
  }

  private async listConfigMaps(namespaces: readonly JsonObject[]): Promise<JsonObject[]> {
    const all = await unlessForbidden(this.list('v1', 'ConfigMap'));
    if (all) return all;
    // A tenant has rights in some namespaces only.
    if (namespaces.length === 0) this.passOver('ConfigMap', 'may not list them in all namespaces; pass them by --with');
    const names = namespaces.length > 0 ? namespaces.map(nameOf) : [...new Set([this.client.namespace, 'flux-system'])];
    const lists = await Promise.all(names.map((namespace) => this.listOrPassOver('v1', 'ConfigMap', namespace)));
    return lists.flat();
  }

  private async listOrPassOver(apiVersion: string, kind: string, namespace = ''): Promise<JsonObject[]> {
    const objects = await unlessForbidden(this.list(apiVersion, kind, namespace));
    if (!objects) this.passOver(kind, 'may not list them; pass them by --with', namespace);
    return objects ?? [];
  }

  private async list(apiVersion: string, kind: string, namespace = ''): Promise<JsonObject[]> {
    const scope = namespace && `/namespaces/${encodeURIComponent(namespace)}`;
    const path = `${pathOf(apiVersion)}${scope}/${kind.toLowerCase()}s`;
    const objects: JsonObject[] = [];
    for await (const { items } of pagesOf((token) => this.get(path, { limit: PAGE_SIZE, continue: token }))) {
      for (const item of items) {
        if (isObject(item.metadata)) delete item.metadata.managedFields;
        // The items of a list do not say what they are.
        objects.push({ apiVersion, kind, ...item });
      }
    }
    return objects;
  }

  private get(path: string, query?: Record<string, string | undefined>): Promise<JsonObject> {
    return this.inTurn(() => this.client.call('GET', path, { query }));
  }

  private passOver(kind: string, reason: string, namespace = ''): void {
    this.unread.push({ kind, namespace, name: '', cause: 'cluster', reason: `the user of --kubeconfig ${reason}` });
  }
}

function pathOf(apiVersion: string): string {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
}

function unlessForbidden<Answer>(call: Promise<Answer>): Promise<Answer | undefined> {
  return call.catch((error: unknown) => {
    if (!hasCode(error, 403)) throw error;
    return undefined;
  });
}
