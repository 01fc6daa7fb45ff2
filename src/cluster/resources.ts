import { setImmediate } from 'node:timers/promises';
import { type Resource, REVIEWED } from '../flux/kinds.js';
import { isObject, type JsonObject, listAt, stringAt } from '../syntax/json.js';
import { type ApiClient, type CallOptions, hasCode } from './api-client.js';

const SOURCE_GROUP = REVIEWED.GitRepository.group;

export const RESOURCES = {
  ...REVIEWED,
  HelmRepository: { group: SOURCE_GROUP, kind: 'HelmRepository', plural: 'helmrepositories' },
  ImagePolicy: { group: 'image.toolkit.fluxcd.io', kind: 'ImagePolicy', plural: 'imagepolicies' },
  ConfigMap: { group: '', kind: 'ConfigMap', plural: 'configmaps' },
  Secret: { group: '', kind: 'Secret', plural: 'secrets' },
} satisfies Record<string, Resource>;

export type ResourceKind = keyof typeof RESOURCES;

// A page of large releases stays within a few megabytes.
const PAGE_SIZE = '250';
// The API server's rule for names; anything else could reach another path.
const OBJECT_NAME = /^[a-z0-9](?:[-a-z0-9.]*[a-z0-9])?$/;

export class KindNotServed extends Error {
  constructor(kind: ResourceKind) {
    super(`the cluster does not serve ${RESOURCES[kind].plural}.${RESOURCES[kind].group}`);
  }
}

/** Calls by kind, at whichever API version the cluster prefers for it. */
export class Resources {
  private readonly roots = new Map<ResourceKind, string>();

  constructor(readonly client: ApiClient) {}

  async call(
    method: string,
    kind: ResourceKind,
    namespace: string,
    name: string,
    options?: CallOptions,
  ): Promise<JsonObject> {
    const attempt = async (): Promise<JsonObject> =>
      this.client.call(method, await this.path(kind, namespace, name, options?.signal), options);
    try {
      return await attempt();
    } catch (error) {
      // A 404 that names no object is about the version, which an upgrade of Flux has taken away.
      if (!hasCode(error, 404) || stringAt(error.status, 'details', 'name') || !this.roots.delete(kind)) throw error;
      return attempt();
    }
  }

  /** Undefined when the object or its kind does not exist. */
  async get(
    kind: ResourceKind,
    namespace: string,
    name: string,
    signal?: AbortSignal,
  ): Promise<JsonObject | undefined> {
    if (!OBJECT_NAME.test(namespace) || !OBJECT_NAME.test(name)) return undefined;
    try {
      return await this.call('GET', kind, namespace, name, { signal });
    } catch (error) {
      if (error instanceof KindNotServed || hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  /** One page at a time; an empty namespace stands for all. */
  async *pages(
    kind: ResourceKind,
    namespace: string,
    accept?: string,
  ): AsyncGenerator<{ items: JsonObject[]; resourceVersion: string }> {
    const fetchPage = (token?: string): Promise<JsonObject> =>
      this.call('GET', kind, namespace, '', { accept, query: { limit: PAGE_SIZE, continue: token } });
    for (let pending: Promise<JsonObject> | undefined = fetchPage(); pending;) {
      const page: JsonObject = await pending;
      const token = stringAt(page, 'metadata', 'continue');
      // The API server prepares the next page while the caller works on this one, and may never come for it.
      pending = token ? fetchPage(token) : undefined;
      pending?.catch(() => undefined);
      await setImmediate();
      yield {
        items: listAt(page, 'items').filter(isObject),
        resourceVersion: stringAt(page, 'metadata', 'resourceVersion') ?? '',
      };
    }
  }

  async path(kind: ResourceKind, namespace = '', name = '', signal?: AbortSignal): Promise<string> {
    const { group, plural } = RESOURCES[kind];
    const root = group ? (this.roots.get(kind) ?? (await this.discover(kind, signal))) : '/api/v1';
    return [root, namespace && `namespaces/${namespace}`, plural, name].filter(Boolean).join('/');
  }

  // A group's preferred version need not hold all its kinds: Flux 2.2 has GitRepository at v1 and HelmChart at v1beta2.
  private async discover(kind: ResourceKind, signal?: AbortSignal): Promise<string> {
    const { group, plural } = RESOURCES[kind];
    for (const version of listAt(await this.client.find(`/apis/${group}`, { signal }), 'versions')) {
      const root = `/apis/${stringAt(version, 'groupVersion')}`;
      const served = listAt(await this.client.find(root, { signal }), 'resources');
      if (!served.some((resource) => stringAt(resource, 'name') === plural)) continue;
      this.roots.set(kind, root);
      return root;
    }
    throw new KindNotServed(kind);
  }
}
