import { nameOf, namespaceOf } from '../flux/metadata.js';
import { Informer } from '../kube/informer.js';
import type { ObjectId, ResourceKind } from '../kube/resources.js';
import { isSourceKind } from '../stamps/pins/snapshot.js';
import type { JsonObject } from '../syntax/json.js';
import { reduce } from './reduce.js';
import type { Term } from './term.js';

export const keyOf = (...id: ObjectId): string => id.join('/');
export const idOf = (key: string): ObjectId => key.split('/') as unknown as ObjectId;
export const keyOfObject = (kind: ResourceKind, object: JsonObject): string =>
  keyOf(kind, namespaceOf(object), nameOf(object));

export class NotSynced extends Error {
  constructor(readonly kind: ResourceKind) {
    super(`${kind} objects have not been listed yet`);
  }
}

export interface CacheListeners {
  /** With the whole object, before the cache drops most of it. */
  readonly onObject: (kind: ResourceKind, object: JsonObject) => void;
  readonly onChange: (kind: ResourceKind, previous: JsonObject | undefined, current: JsonObject | undefined) => void;
  readonly onSynced: (kind: ResourceKind) => void;
}

/** The leader's copy of the cluster. A kind is watched from the first time that it is asked for. */
export class ObjectCache {
  private readonly informers = new Map<ResourceKind, Informer>();

  constructor(
    private readonly term: Term,
    private readonly listeners: CacheListeners,
  ) {}

  /** Throws NotSynced when it cannot tell yet. Of a ConfigMap or a Secret it holds no data. */
  get(...[kind, namespace, name]: ObjectId): JsonObject | undefined {
    const informer = this.watch(kind);
    if (!informer.synced) throw new NotSynced(kind);
    return informer.get(namespace, name);
  }

  all(kind: ResourceKind): Iterable<JsonObject> {
    return this.informers.get(kind)?.all() ?? [];
  }

  isSynced(kind: ResourceKind): boolean {
    return this.informers.get(kind)?.synced ?? false;
  }

  isAllSynced(): boolean {
    return [...this.informers.values()].every(({ synced }) => synced);
  }

  relist(): void {
    for (const informer of this.informers.values()) informer.relist();
  }

  watch(kind: ResourceKind): Informer {
    const known = this.informers.get(kind);
    if (known) return known;
    const { resources, log, metrics, signal } = this.term;
    const { onObject, onChange, onSynced } = this.listeners;
    const informer = new Informer({
      kind,
      resources,
      log,
      metadataOnly: isSourceKind(kind),
      reduce(object) {
        onObject(kind, object);
        return reduce(kind, object);
      },
      onChange: (previous, current) => onChange(kind, previous, current),
      onSynced: () => onSynced(kind),
      onContact: () => metrics.watchContact.set({ kind }, Date.now() / 1000),
    });
    this.informers.set(kind, informer);
    void informer.run(signal);
    return informer;
  }
}
