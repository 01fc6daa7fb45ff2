import type { OutgoingHttpHeaders } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { User } from '../model/request.js';
import { listAt, stringAt, valueAt } from '../syntax/json.js';
import { isSuccess } from './reply.js';
import type { Upstream } from './upstream.js';
import { readJson } from './verbatim.js';

const REVIEW = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };

/** Asks the API server who the writer is, for the policy's exemptions by user and group. */
export class Identities {
  private readonly known = new LRUCache<string, { user?: User }>({ max: 100, ttl: 60_000 });

  constructor(private readonly upstream: Upstream) {}

  /** Undefined on a server older than 1.28, which cannot tell. */
  async of(headers: OutgoingHttpHeaders): Promise<User | undefined> {
    const impersonation = Object.entries(headers).filter(([name]) => name.startsWith('impersonate-'));
    const key = JSON.stringify(impersonation);
    const cached = this.known.get(key);
    if (cached) return cached.user;

    const reply = await this.upstream.call({
      method: 'POST',
      path: `/apis/${REVIEW.apiVersion}/selfsubjectreviews`,
      headers: { ...Object.fromEntries(impersonation), 'content-type': 'application/json', accept: 'application/json' },
      body: Buffer.from(JSON.stringify(REVIEW)),
    });
    const info = valueAt(readJson(reply.body), 'status', 'userInfo');
    const username = stringAt(info, 'username');
    const groups = listAt(info, 'groups').filter((group) => typeof group === 'string');
    const user = username === undefined ? undefined : { username, groups };
    if (isSuccess(reply) || reply.status === 404) this.known.set(key, { user });
    return user;
  }
}
