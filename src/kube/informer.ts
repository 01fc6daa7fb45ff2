import type { Logger } from 'pino';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import { ProblemLog } from '../observe/problem-log.js';
import type { JsonObject } from '../syntax/json.js';
import { hasCode } from './api-client.js';
import { backoff, pause } from './backoff.js';
import { resourceVersionOf } from './objects.js';
import { KindNotServed, type ResourceKind, type Resources } from './resources.js';

export interface InformerTimes {
  /** The server is asked to end each watch after this long, so a watch that lasts half as long again has stalled. */
  readonly watchMs: number;
  readonly firstRetryMs: number;
  readonly maxRetryMs: number;
}

const TIMES: InformerTimes = { watchMs: 20_000, firstRetryMs: 250, maxRetryMs: 5000 };

export const asMetadata = (type: string): string => `application/json;as=${type};g=meta.k8s.io;v=v1`;

export interface InformerOptions {
  readonly kind: ResourceKind;
  readonly resources: Resources;
  readonly log: Logger;
  readonly metadataOnly?: boolean;
  readonly times?: InformerTimes;
  /** Sees each whole object once, and returns what to keep of it. */
  readonly reduce: (object: JsonObject) => JsonObject;
  readonly onChange: (previous: JsonObject | undefined, current: JsonObject | undefined) => void;
  readonly onSynced: () => void;
  readonly onContact: () => void;
}

/** Keeps a copy of all objects of one kind: lists in pages, then watches, and starts over whenever it must. */
export class Informer {
  /** True after the first list. A kind that the cluster does not serve is synced and empty. */
  synced = false;
  private readonly objects = new Map<string, JsonObject>();
  private resourceVersion?: string;
  private mustRelist = false;
  private cutWatch?: () => void;

  constructor(private readonly options: InformerOptions) {}

  get(namespace: string, name: string): JsonObject | undefined {
    return this.objects.get(`${namespace}/${name}`);
  }

  all(): Iterable<JsonObject> {
    return this.objects.values();
  }

  /** Shows every object to `reduce` again. */
  relist(): void {
    this.mustRelist = true;
    this.cutWatch?.();
  }

  async run(signal: AbortSignal): Promise<void> {
    const { kind, log, times = TIMES } = this.options;
    const problems = new ProblemLog(log, `watching ${kind}`);
    for (let failures = 0; !signal.aborted;) {
      try {
        if (this.resourceVersion === undefined || this.mustRelist) await this.list(signal);
        const started = performance.now();
        await this.watch(signal, times.watchMs);
        problems.succeeded();
        failures = 0;
        if (performance.now() - started > times.firstRetryMs) continue;
      } catch (error) {
        if (signal.aborted) return;
        // Gone, too new for this API server, or of a version that is no longer served.
        if (hasCode(error, 404, 410, 504)) this.resourceVersion = undefined;
        if (error instanceof KindNotServed) this.replaceAll(new Set());
        else if (!hasCode(error, 410) && !this.mustRelist) problems.failed(error);
        failures += 1;
      }
      await pause(backoff(failures, { firstMs: times.firstRetryMs / 2, maxMs: times.maxRetryMs }), signal);
    }
  }

  private async list(signal: AbortSignal): Promise<void> {
    const { kind, resources, metadataOnly } = this.options;
    this.mustRelist = false;
    this.resourceVersion = undefined;
    const listed = new Set<string>();
    let version = '';
    const accept = metadataOnly ? asMetadata('PartialObjectMetadataList') : undefined;
    for await (const page of resources.pages(kind, '', accept)) {
      signal.throwIfAborted();
      for (const object of page.items) listed.add(this.store(object));
      version = page.resourceVersion;
    }
    this.resourceVersion = version;
    this.replaceAll(listed);
  }

  private async watch(signal: AbortSignal, watchMs: number): Promise<void> {
    const { kind, resources, metadataOnly, onContact } = this.options;
    const path = await resources.path([kind, '', '']);
    signal.throwIfAborted();
    if (this.mustRelist) return;

    const cutter = new AbortController();
    const cut = (): void => cutter.abort(new Error('the watch went silent'));
    const timer = setTimeout(cut, watchMs * 1.5);
    signal.addEventListener('abort', cut);
    this.cutWatch = cut;
    const query = {
      resourceVersion: this.resourceVersion,
      allowWatchBookmarks: 'true',
      timeoutSeconds: String(Math.ceil(watchMs / 1000)),
    };
    const accept = metadataOnly ? asMetadata('PartialObjectMetadata') : undefined;
    try {
      await resources.client.watch(path, { query, accept, signal: cutter.signal }, (type, object) => {
        if (type === 'DELETED') this.forget(keyOf(object));
        else if (type !== 'BOOKMARK') this.store(object);
        this.resourceVersion = resourceVersionOf(object);
        onContact();
      });
      onContact();
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', cut);
    }
  }

  private store(object: JsonObject): string {
    const key = keyOf(object);
    const previous = this.objects.get(key);
    const current = this.options.reduce(object);
    this.objects.set(key, current);
    this.options.onChange(previous, current);
    return key;
  }

  private forget(key: string): void {
    const previous = this.objects.get(key);
    if (this.objects.delete(key)) this.options.onChange(previous, undefined);
  }

  private replaceAll(listed: ReadonlySet<string>): void {
    for (const key of this.objects.keys()) if (!listed.has(key)) this.forget(key);
    this.options.onContact();
    if (this.synced) return;
    this.synced = true;
    this.options.onSynced();
  }
}

function keyOf(object: JsonObject): string {
  return `${namespaceOf(object)}/${nameOf(object)}`;
}
