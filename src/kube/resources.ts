import { type Kind, type Resource, REVIEWED } from '../flux/kinds.js';
import { listOf, shape, text } from '../flux/view.js';
import { type JsonObject, objectAt } from '../syntax/json.js';
import { type ApiClient, asStatus, type CallOptions, hasCode, unlessAborted } from './api-client.js';
import { type Page, pagesOf } from './pages.js';

export const RESOURCES = {
  ...REVIEWED,
  ConfigMap: { group: '', kind: 'ConfigMap', plural: 'configmaps' },
  Secret: { group: '', kind: 'Secret', plural: 'secrets' },
} satisfies Record<string, Resource>;

export type ResourceKind = keyof typeof RESOURCES;
/** An empty name stands for the collection, and an empty namespace for all. */
export type ObjectId = readonly [kind: ResourceKind, namespace: string, name: string];

export const isReviewed = (kind: ResourceKind): kind is Kind => Object.hasOwn(REVIEWED, kind);

// A page of large releases stays within a few megabytes.
const PAGE_SIZE = '250';
// The API server's rule for names; anything else could reach another path.
const OBJECT_NAME = /^[a-z0-9](?:[-a-z0-9.]*[a-z0-9])?$/;

const asGroup = shape({ versions: listOf(shape({ groupVersion: text })) }).view;
const asResourceList = shape({ resources: listOf(shape({ name: text })) }).view;

export class KindNotServed extends Error {
  constructor(kind: ResourceKind) {
    super(`the cluster does not serve ${RESOURCES[kind].plural}.${RESOURCES[kind].group}`);
  }
}

/** Calls by kind, at whichever API version the cluster prefers for it. */
export class Resources {
  private readonly roots = new Map<ResourceKind, string>();
  private readonly discoveries = new Map<ResourceKind, Promise<string>>();

  constructor(readonly client: ApiClient) {}

  call(method: string, id: ObjectId, options?: CallOptions): Promise<JsonObject> {
    return this.atServedVersion(id, options?.signal, (path) => this.client.call(method, path, options));
  }

  /** Server-side, of one of Flux's kinds. */
  apply(id: ObjectId, spec: JsonObject, options: CallOptions): Promise<JsonObject> {
    const [kind, namespace, name] = id;
    return this.atServedVersion(id, options.signal, (path) => {
      const apiVersion = path.split('/').slice(2, 4).join('/');
      const body = { apiVersion, kind: RESOURCES[kind].kind, metadata: { namespace, name }, spec };
      return this.client.call('PATCH', path, { ...options, body, contentType: 'application/apply-patch+yaml' });
    });
  }

  /** Undefined when the object or its kind does not exist. */
  async get(id: ObjectId, signal?: AbortSignal): Promise<JsonObject | undefined> {
    const [, namespace, name] = id;
    if (!OBJECT_NAME.test(namespace) || !OBJECT_NAME.test(name)) return undefined;
    try {
      const early = await this.getBeforeDiscovery(id, signal);
      return early ?? (await this.call('GET', id, { signal }));
    } catch (error) {
      if (error instanceof KindNotServed || hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  /** From the OpenAPI document, which every user may read. */
  async schemaOf(apiVersion: string, kind: string, signal?: AbortSignal): Promise<JsonObject | undefined> {
    const document = await this.client.call('GET', `/openapi/v3/apis/${apiVersion}`, { signal });
    const schemas = Object.entries(objectAt(document, 'components', 'schemas') ?? {});
    return objectAt(schemas.find(([name]) => name.endsWith(`.${kind}`))?.[1]);
  }

  /** One page at a time; an empty namespace stands for all. */
  pages(kind: ResourceKind, namespace: string, accept?: string, signal?: AbortSignal): AsyncGenerator<Page> {
    return pagesOf((token) =>
      this.call('GET', [kind, namespace, ''], { accept, signal, query: { limit: PAGE_SIZE, continue: token } }),
    );
  }

  async path(id: ObjectId, signal?: AbortSignal): Promise<string> {
    const [kind] = id;
    if (!RESOURCES[kind].group) return pathBelow('/api/v1', id);
    const root = this.roots.get(kind) ?? (await unlessAborted(this.discover(kind), signal));
    return pathBelow(root, id);
  }

  private async atServedVersion(
    id: ObjectId,
    signal: AbortSignal | undefined,
    send: (path: string) => Promise<JsonObject>,
  ): Promise<JsonObject> {
    const [kind] = id;
    try {
      return await send(await this.path(id, signal));
    } catch (error) {
      // An upgrade of Flux has taken the version away. Another call may have found that out first.
      if (!isUnknownVersion(error) || !RESOURCES[kind].group) throw error;
      this.roots.delete(kind);
      return send(await this.path(id, signal));
    }
  }

  /**
   * Discovery is two calls in a row, which a review on a slow cluster has no time for. So a kind's first read tries
   * the stable version meanwhile. Undefined when the kind is discovered, or is not served at that version.
   */
  private async getBeforeDiscovery(id: ObjectId, signal?: AbortSignal): Promise<JsonObject | undefined> {
    const [kind] = id;
    const { group } = RESOURCES[kind];
    if (!group || this.roots.has(kind)) return undefined;
    this.discover(kind).catch(() => undefined);
    const root = `/apis/${group}/${kind === 'HelmRelease' ? 'v2' : 'v1'}`;
    try {
      return await this.client.call('GET', pathBelow(root, id), { signal });
    } catch (error) {
      if (!isUnknownVersion(error)) throw error;
      return undefined;
    }
  }

  /** Shared by all callers, and finished even when they give up, so that their next try finds it done. */
  private discover(kind: ResourceKind): Promise<string> {
    const discovery = this.discoveries.get(kind) ?? this.findRoot(kind).finally(() => this.discoveries.delete(kind));
    this.discoveries.set(kind, discovery);
    return discovery;
  }

  // A group's preferred version need not hold all its kinds: Flux 2.2 has GitRepository at v1 and HelmChart at v1beta2.
  private async findRoot(kind: ResourceKind): Promise<string> {
    const { group, plural } = RESOURCES[kind];
    const { versions } = asGroup(await this.client.find(`/apis/${group}`));
    const roots = versions.map(({ groupVersion }) => `/apis/${groupVersion}`);
    const lists = await Promise.all(roots.map((root) => this.client.find(root)));
    const root = roots[lists.findIndex((list) => asResourceList(list).resources.some(({ name }) => name === plural))];
    if (!root) throw new KindNotServed(kind);
    this.roots.set(kind, root);
    return root;
  }
}

function pathBelow(root: string, [kind, namespace, name]: ObjectId): string {
  return [root, namespace && `namespaces/${namespace}`, RESOURCES[kind].plural, name].filter(Boolean).join('/');
}

/** A 404 that names no object is about the API version. */
function isUnknownVersion(error: unknown): boolean {
  return hasCode(error, 404) && !asStatus(error.status).details.name;
}
