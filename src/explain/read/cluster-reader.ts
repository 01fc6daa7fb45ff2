import pLimit from 'p-limit';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { hasCode } from '../../kube/api-client.js';
import { asMetadata } from '../../kube/informer.js';
import { KindNotServed, type ObjectId, type ResourceKind, RESOURCES, type Resources } from '../../kube/resources.js';
import { isSourceKind } from '../../stamps/pins/snapshot.js';
import { isObject, type JsonObject } from '../../syntax/json.js';

// Enough to hide the round trips, and too few to crowd an API server.
const CONCURRENT_READS = 16;

/** The user lacks the right to a read. */
export class Forbidden extends Error {
  constructor(
    verb: 'get' | 'list',
    readonly kind: ResourceKind,
    namespace: string,
  ) {
    const { plural, group } = RESOURCES[kind];
    const resource = kind === 'Flux1HelmRelease' ? `${plural}.${group}` : plural;
    super(`you may not ${verb} ${resource} in ${namespace ? `namespace ${namespace}` : 'all namespaces'}`);
  }
}

/** By `namespace/name`. */
type Listing = ReadonlyMap<string, JsonObject>;

/** One look at a cluster, with the user's own rights. It only reads, and each thing once. */
export class ClusterReader {
  /** The reads that were refused and that the result depends on, each as a sentence. */
  readonly refusals = new Set<string>();
  private readonly listings = new Map<ResourceKind, Promise<Listing | Forbidden>>();
  private readonly reads = new Map<string, Promise<JsonObject | undefined>>();
  private readonly inTurn = pLimit(CONCURRENT_READS);

  constructor(
    readonly resources: Resources,
    /** What is listed. Empty for all. */
    readonly namespace: string,
    /** Gets each page of a list while the API server prepares the next. */
    private readonly onPage?: (kind: ResourceKind, objects: readonly JsonObject[]) => void,
  ) {}

  /** In pages. Of ConfigMaps and Secrets it gives only the metadata. */
  async list(kind: ResourceKind): Promise<JsonObject[] | Forbidden> {
    const listing = await this.listing(kind);
    return listing instanceof Forbidden ? listing : [...listing.values()];
  }

  /** The whole object, from its kind's list where there is one. Rejects with Forbidden. */
  get(...id: ObjectId): Promise<JsonObject | undefined> {
    const [kind] = id;
    return this.listings.has(kind) && !isSourceKind(kind) ? this.find(...id) : this.read(id);
  }

  /** Like `get`, for a caller that wants many of one kind, and of a ConfigMap or Secret only the metadata. */
  async find(...id: ObjectId): Promise<JsonObject | undefined> {
    const [kind, namespace, name] = id;
    if (this.namespace && this.namespace !== namespace) return this.read(id);
    const listing = await this.listing(kind);
    return listing instanceof Forbidden ? this.read(id) : listing.get(`${namespace}/${name}`);
  }

  private listing(kind: ResourceKind): Promise<Listing | Forbidden> {
    const listing = this.listings.get(kind) ?? this.fetchPages(kind);
    this.listings.set(kind, listing);
    return listing;
  }

  private async fetchPages(kind: ResourceKind): Promise<Listing | Forbidden> {
    const objects = new Map<string, JsonObject>();
    const accept = isSourceKind(kind) ? asMetadata('PartialObjectMetadataList') : undefined;
    try {
      for await (const { items } of this.resources.pages(kind, this.namespace, accept)) {
        for (const object of items) {
          // It is half of a typical object, and nothing here reads it.
          if (isObject(object.metadata)) object.metadata.managedFields = undefined;
          objects.set(`${namespaceOf(object)}/${nameOf(object)}`, object);
        }
        this.onPage?.(kind, items);
      }
    } catch (error) {
      if (hasCode(error, 403)) return new Forbidden('list', kind, this.namespace);
      if (!(error instanceof KindNotServed)) throw error;
    }
    return objects;
  }

  private read(id: ObjectId): Promise<JsonObject | undefined> {
    const key = id.join('/');
    const read = this.reads.get(key) ?? this.inTurn(() => this.fetchOne(id));
    this.reads.set(key, read);
    return read;
  }

  private async fetchOne(id: ObjectId): Promise<JsonObject | undefined> {
    try {
      return await this.resources.get(id);
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      const [kind, namespace] = id;
      const refusal = new Forbidden('get', kind, namespace);
      this.refusals.add(refusal.message);
      throw refusal;
    }
  }
}

/** For a read that the caller can do without. */
export function orForbidden<Result>(read: Promise<Result>): Promise<Result | Forbidden> {
  return read.catch((error: unknown) => {
    if (error instanceof Forbidden) return error;
    throw error;
  });
}
