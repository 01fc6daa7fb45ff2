import { ApiClient, ApiError } from '../../src/kube/api-client.js';
import { RESOURCES } from '../../src/kube/resources.js';

const PATH = /^(\/api\/v1|\/apis\/[^/]+\/[^/]+)(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?$/;

function mergePatch(target, patch) {
  if (typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const merged = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else merged[key] = mergePatch(merged[key], value);
  }
  return merged;
}

/** Serves each group at v1, but Helm's at v2. */
function discovery(path) {
  const [, group, version] = /^\/apis\/([^/]+)(?:\/([^/]+))?$/.exec(path) ?? [];
  if (!group) return undefined;
  if (!version) return { versions: [{ groupVersion: `${group}/${group.startsWith('helm.toolkit') ? 'v2' : 'v1'}` }] };
  return { resources: Object.values(RESOURCES).map(({ plural }) => ({ name: plural })) };
}

/** An API server in memory, with versions, conflicts and watches. It needs no socket, so a fake clock can drive it. */
export class MemoryApi {
  /** The writes that clients asked for, as `{ method, path, at }`. */
  writes = [];
  /** Stands for the mutating webhooks in a patch. It is also given the old object and the field manager. */
  admit = async (object) => object;
  #objects = new Map();
  #history = [];
  #watchers = new Set();

  get = (path) => structuredClone(this.#objects.get(path));
  list = (plural) => [...this.#objects].filter(([path]) => PATH.exec(path)[3] === plural).map(([, object]) => object);

  /** Stores without admission. As in etcd, an unchanged object keeps its version. */
  put(path, object) {
    const old = this.#objects.get(path);
    if (JSON.stringify(old) === JSON.stringify(object)) return this.get(path);
    const resourceVersion = String(this.#history.length + 1);
    const metadata = { uid: `uid-${resourceVersion}`, ...object.metadata, resourceVersion };
    this.#objects.set(path, JSON.parse(JSON.stringify({ ...object, metadata })));
    this.#announce(old ? 'MODIFIED' : 'ADDED', path);
    return this.get(path);
  }

  remove(path) {
    this.#announce('DELETED', path);
    this.#objects.delete(path);
  }

  /** Each call waits for the client's `before(method, path)`, which may throw or hold it back. */
  client() {
    const client = {
      before: () => undefined,
      find: ApiClient.prototype.find,
      watch: (...args) => this.#watch(...args),
      call: async (method, path, options = {}) => {
        await client.before(method, path);
        return this.#answer(method, path, options);
      },
    };
    return client;
  }

  async #answer(method, path, { body, query }) {
    const stored = this.get(path);
    if (method === 'GET') return stored ?? discovery(path) ?? this.#collection(path);
    this.writes.push({ method, path, at: performance.now() });
    if (method === 'POST') {
      const created = `${path}/${body.metadata.name}`;
      if (this.#objects.has(created)) throw new ApiError(409);
      return this.put(created, body);
    }
    if (!stored) throw new ApiError(404, { details: { name: path } });
    const version = (body.preconditions ?? body.metadata)?.resourceVersion;
    if (version && version !== stored.metadata.resourceVersion) throw new ApiError(409);
    if (method === 'DELETE') return this.remove(path);
    if (method === 'PUT') return this.put(path, body);
    return this.put(path, await this.admit(mergePatch(stored, body), stored, query?.fieldManager));
  }

  #collection(path) {
    const [, root, namespace, plural, name] = PATH.exec(path);
    if (name) throw new ApiError(404, { details: { name } });
    const items = this.list(plural)
      .filter(({ apiVersion }) => root.endsWith(`/${apiVersion}`))
      .filter(({ metadata }) => !namespace || metadata.namespace === namespace);
    return structuredClone({ items, metadata: { resourceVersion: String(this.#history.length) } });
  }

  #announce(type, path) {
    const [, root, , plural] = PATH.exec(path);
    const object = this.get(path);
    object.metadata.resourceVersion = String(this.#history.length + 1);
    this.#history.push({ collection: `${root}/${plural}`, type, object });
    for (const watcher of this.#watchers) watcher(this.#history.at(-1));
  }

  #watch(path, { query, signal }, onEvent) {
    const watcher = ({ collection, type, object }) => collection === path && onEvent(type, structuredClone(object));
    this.#history.slice(Number(query.resourceVersion)).forEach(watcher);
    this.#watchers.add(watcher);
    return new Promise((resolve) => {
      signal.addEventListener('abort', resolve);
      setTimeout(resolve, query.timeoutSeconds * 1000);
    }).finally(() => this.#watchers.delete(watcher));
  }
}

/** A logger that keeps its warnings and errors, each as one line. */
export function memoryLog() {
  const problems = [];
  const keep = ({ reason }, message) => problems.push(`${message}: ${reason}`);
  return { problems, info: () => undefined, warn: keep, error: keep };
}
