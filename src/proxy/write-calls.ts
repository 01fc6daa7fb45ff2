import type { OutgoingHttpHeaders } from 'node:http';
import { MERGE_PATCH } from '../kube/api-client.js';
import type { JsonObject } from '../syntax/json.js';
import type { Reply } from './reply.js';
import type { WriteRoute } from './route.js';
import type { Upstream } from './upstream.js';
import { writeJson } from './verbatim.js';

const AS_JSON = { accept: 'application/json' };

export interface Write {
  readonly route: WriteRoute;
  readonly method: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer;
  /** The client has gone, so nothing more is to be stored for it. */
  readonly abandoned: () => boolean;
}

/** The calls to the API server about one write's object, all with the writer's own headers. */
export class WriteCalls {
  readonly headers: OutgoingHttpHeaders;

  constructor(
    private readonly upstream: Upstream,
    private readonly write: Write,
  ) {
    this.headers = { ...write.headers };
    delete this.headers['content-length'];
    delete this.headers['accept-encoding'];
  }

  dryRunPatch(patch: JsonObject): Promise<Reply> {
    return this.mergePatch(patch, 'dryRun=All', AS_JSON);
  }

  mergePatch(patch: JsonObject, query: string, headers?: OutgoingHttpHeaders): Promise<Reply> {
    return this.upstream.call({
      method: 'PATCH',
      path: `${this.write.route.path}?${query}`,
      headers: { ...this.headers, ...headers, 'content-type': MERGE_PATCH },
      body: writeJson(patch),
    });
  }

  read(): Promise<Reply> {
    const headers = { ...this.headers, ...AS_JSON };
    return this.upstream.call({ method: 'GET', path: this.write.route.path, headers });
  }

  dryRun(body: Buffer): Promise<Reply> {
    return this.send(body, { dryRun: 'All' }, AS_JSON);
  }

  send(body: Buffer, parameters: Record<string, string>, headers?: OutgoingHttpHeaders): Promise<Reply> {
    const { route, method } = this.write;
    const query = new URLSearchParams(route.query);
    for (const [name, value] of Object.entries(parameters)) {
      // The writer's own `dryRun` stays, so that a wrong one is refused first, as it would be without the proxy.
      if (name === 'dryRun') query.append(name, value);
      else query.set(name, value);
    }
    const path = `${route.path}?${query.toString()}`;
    return this.upstream.call({ method, path, headers: { ...this.headers, ...headers }, body });
  }
}
