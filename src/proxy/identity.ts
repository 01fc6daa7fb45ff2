import type { OutgoingHttpHeaders } from 'node:http';
import { LRUCache } from 'lru-cache';
import { listOf, shape, text } from '../flux/view.js';
import { parseObject } from '../kube/objects.js';
import type { User } from '../model/request.js';
import { isSuccess } from './reply.js';
import type { Upstream } from './upstream.js';

const REVIEW = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };

const userInfo = shape({ username: text, groups: listOf(text) });
const asSelfReview = shape({ status: shape({ userInfo }) }).view;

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
    const { username, groups } = asSelfReview(parseObject(reply.body.toString())).status.userInfo;
    const user =
      username === undefined ? undefined : { username, groups: groups.filter((group) => group !== undefined) };
    if (isSuccess(reply) || reply.status === 404) this.known.set(key, { user });
    return user;
  }
}
