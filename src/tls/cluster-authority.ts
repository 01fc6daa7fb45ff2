import type { Logger } from 'pino';
import { type ApiClient, hasCode } from '../kube/api-client.js';
import type { Metrics } from '../observe/metrics.js';
import { ProblemLog } from '../observe/problem-log.js';
import type { JsonObject } from '../syntax/json.js';
import { type Authorities, bundleOf, decodeAuthorities, encodeAuthorities } from './authorities.js';
import { CaBundles } from './ca-bundle.js';
import {
  type CertificateSource,
  createAuthority,
  expiryOf,
  issueLeaf,
  type KeyPair,
  LOOPBACK_NAMES,
} from './certificates.js';

/** Times are in milliseconds. */
export interface CertificateOptions {
  readonly tlsName?: readonly string[];
  readonly caLifetime: number;
  readonly leafLifetime: number;
  readonly caOverlap: number;
}

export interface AuthorityOptions extends CertificateOptions {
  readonly client: ApiClient;
  readonly namespace: string;
  readonly caSecret: string;
  /** Of both webhook configurations. */
  readonly name: string;
  readonly log: Logger;
  readonly metrics: Metrics;
}

// Three small reads each time.
const MAX_SYNC_INTERVAL_MS = 3000;

/**
 * A CA in a Secret, its bundle in the webhook configurations, and this replica's leaf in memory. Every replica runs
 * all of it: each write is conditional, so of two that race one loses and reads again.
 */
export class ClusterAuthority implements CertificateSource {
  private authorities?: Authorities;
  private leaf?: { keyPair: KeyPair; issuer: KeyPair; renewAt: number };
  /** Since when this replica has known each state to hold, by its own clock. */
  private trustedSince = new Map<string, number>();
  private retired?: { certs: string | undefined; since: number };
  private nextSync = 0;
  private readonly problems: ProblemLog;

  constructor(private readonly options: AuthorityOptions) {
    this.problems = new ProblemLog(options.log, 'maintaining the CA and caBundle');
  }

  async refresh(): Promise<KeyPair> {
    const { tlsName = LOOPBACK_NAMES, leafLifetime, caOverlap } = this.options;
    if (performance.now() >= this.nextSync) {
      try {
        await this.sync();
        this.nextSync = performance.now() + Math.min(MAX_SYNC_INTERVAL_MS, caOverlap / 10);
        this.problems.succeeded();
      } catch (error) {
        // A leaf can be renewed from memory while the API server is away.
        if (!hasCode(error, 409)) this.problems.failed(error);
      }
    }
    const current = this.authorities?.current;
    if (!current) throw new Error('there is no CA yet');

    const old = this.leaf?.issuer;
    const staysWithOld = old && expiryOf(old.cert) > Date.now() && this.trustedFor(current) < caOverlap / 4;
    const issuer = staysWithOld ? old : current;
    if (!this.leaf || issuer.cert !== old?.cert || Date.now() >= this.leaf.renewAt) {
      const keyPair = await issueLeaf(issuer, tlsName, leafLifetime);
      this.leaf = { keyPair, issuer, renewAt: Date.now() + leafLifetime / 2 };
    }
    return this.leaf.keyPair;
  }

  private async sync(): Promise<void> {
    const { client, namespace, caSecret, name, log, metrics } = this.options;
    const secrets = `/api/v1/namespaces/${namespace}/secrets`;
    // In this order, a bundle made from an outdated Secret meets a conflict.
    const bundles = await CaBundles.read(client, name);
    const secret = await client.find(`${secrets}/${caSecret}`);

    const stored = decodeAuthorities(secret);
    const authorities = await this.advance(stored, bundles);
    if (authorities !== stored) {
      const metadata = { name: caSecret, labels: { 'app.kubernetes.io/managed-by': 'fluxgate' } };
      const body: JsonObject = { metadata, ...secret, data: encodeAuthorities(authorities) };
      await client.call(secret ? 'PUT' : 'POST', secret ? `${secrets}/${caSecret}` : secrets, { body });
      log.info({ next: authorities.next !== undefined, previous: authorities.previous !== undefined }, 'stored the CA');
    }
    if (await bundles.write(bundleOf(authorities))) log.info('wrote caBundle');

    const now = performance.now();
    const trusted = bundles.trusted();
    const since = (cert: string): number => (trusted.includes(cert) ? (this.trustedSince.get(cert) ?? now) : now);
    const { current, next = current } = authorities;
    this.trustedSince = new Map([current, next].map(({ cert }) => [cert, since(cert)]));
    if (this.retired?.certs !== authorities.previous) this.retired = { certs: authorities.previous, since: now };
    this.authorities = authorities;
    metrics.certificateExpiry.set({ certificate: 'ca' }, expiryOf(authorities.current.cert) / 1000);
  }

  /** One step of a rotation, or the same object when none is due. */
  private async advance(stored: Authorities | undefined, bundles: CaBundles): Promise<Authorities> {
    const { caLifetime, caOverlap } = this.options;
    // After a deleted Secret, running replicas still serve leaves of the CA that the bundle holds.
    if (!stored) return { current: await createAuthority(caLifetime), previous: bundles.trusted() || undefined };

    const { current, next, previous } = stored;
    const left = expiryOf(current.cert) - Date.now();
    if (left <= 0) return { current: next ?? (await createAuthority(caLifetime)) };
    if (next) return this.trustedFor(next) >= caOverlap ? { current: next, previous: current.cert } : stored;
    if (previous) {
      const retiredFor = this.retired?.certs === previous ? performance.now() - this.retired.since : 0;
      return retiredFor >= caOverlap ? { current } : stored;
    }
    return left < caLifetime / 3 ? { current, next: await createAuthority(caLifetime) } : stored;
  }

  private trustedFor({ cert }: KeyPair): number {
    return performance.now() - (this.trustedSince.get(cert) ?? Infinity);
  }
}
