import { createHash } from 'node:crypto';
import { listOf, shape, text, type ViewOf } from '../../flux/view.js';
import type { Tools } from '../tools.js';
import type { DownloadCache } from './download-cache.js';
import { FetchFailed, Offline } from './failure.js';
import { type HttpOptions, jsonIn } from './http.js';
import { parseOciAddress } from './oci-address.js';
import { RegistrySession } from './registry-session.js';

const MANIFEST: HttpOptions = {
  maxMib: 4,
  accept: [
    'application/vnd.oci.image.manifest.v1+json',
    'application/vnd.oci.image.index.v1+json',
    'application/vnd.docker.distribution.manifest.v2+json',
    'application/vnd.docker.distribution.manifest.list.v2+json',
  ].join(','),
};
const LAYER: HttpOptions = { maxMib: 128 };
const TAG_PAGE: HttpOptions = { maxMib: 4 };
const MAX_TAG_PAGES = 200;
const DIGEST = /^(?:sha256:[\da-f]{64}|sha512:[\da-f]{128})$/;
const TAG = /^\w[\w.-]{0,127}$/;

const manifest = shape({
  layers: listOf(shape({ mediaType: text, digest: text })),
  manifests: listOf(shape({ digest: text, platform: shape({ os: text, architecture: text }) })),
});
type Manifest = ViewOf<typeof manifest>;
const asTagPage = shape({ tags: listOf(text) }).view;

export interface RegistryOptions {
  readonly tools: Tools;
  readonly cache: DownloadCache;
  readonly offline: boolean;
  /** Allows plain HTTP where there is no TLS. */
  readonly insecure?: boolean;
  /** Under `offline`, tags are what they were in the last run that could ask. A chart's tags seldom move. */
  readonly remembersTags?: boolean;
}

export interface Layer {
  /** Of the manifest, which is what Flux calls the revision. */
  readonly digest: string;
  readonly bytes: Buffer;
}

/** One repository of an OCI registry, for artifacts and charts alike. Its methods reject with FetchFailed. */
export class RegistryRepository {
  private readonly session: RegistrySession;

  constructor(
    private readonly url: string,
    private readonly options: RegistryOptions,
  ) {
    this.session = new RegistrySession(parseOciAddress(url), options.tools, options.insecure ?? false);
  }

  tags(): Promise<string[]> {
    return this.remembered('tags', () => this.listTags());
  }

  private async listTags(): Promise<string[]> {
    const pages: string[][] = [];
    let query = '?n=1000';
    while (pages.length < MAX_TAG_PAGES) {
      const { body, headers } = await this.session.get(`tags/list${query}`, TAG_PAGE);
      pages.push(asTagPage(jsonIn(body)).tags.filter((tag) => tag !== undefined));
      // Only the link's query is taken, so that it cannot lead the login elsewhere.
      const next = /^<[^?>]*(\?[^>]*)>/.exec(String(headers.link))?.[1];
      if (!next) return pages.flat();
      query = next;
    }
    throw new FetchFailed(`its tags fill over ${MAX_TAG_PAGES} pages`);
  }

  /** The first layer of one of these media types, or the first of all. `reference` is a tag or a digest. */
  async layer(reference: string, types: readonly string[]): Promise<Layer> {
    const isDigest = reference.includes(':');
    const digest = isDigest ? reference : await this.remembered(`tag ${reference}`, () => this.digestOf(reference));
    const { layers } = await this.imageIn(await this.manifestAt(digest));
    const layer = layers.find(({ mediaType = '' }) => types.length === 0 || types.includes(mediaType));
    if (!layer) throw new FetchFailed(`${reference} has no layer${types[0] ? ` of the type ${types[0]}` : ''}`);
    return { digest, bytes: await this.verified('blobs', layer.digest ?? '') };
  }

  // The manifest goes into the cache, where `manifestAt` finds it.
  private async digestOf(tag: string): Promise<string> {
    if (!TAG.test(tag)) throw new FetchFailed(`${JSON.stringify(tag)} is neither a tag nor a digest`);
    const { cache } = this.options;
    const seen = `${this.url} has had ${tag}`;
    // Registries count each GET of a manifest as a pull. The first time, one is needed anyway.
    const announced = cache.get(seen) ? await this.announcedDigestOf(tag) : undefined;
    if (announced) return announced;

    const { body } = await this.session.get(`manifests/${tag}`, MANIFEST);
    const digest = hash('sha256', body);
    cache.set(`${this.url}@${digest}`, body);
    cache.set(seen, Buffer.from(digest));
    return digest;
  }

  /** Not every registry answers HEAD, or names the digest. */
  private async announcedDigestOf(tag: string): Promise<string | undefined> {
    const { status, headers } = await this.session.ask(`manifests/${tag}`, { ...MANIFEST, isHead: true });
    const digest = String(headers['docker-content-digest']);
    return status === 200 && DIGEST.test(digest) ? digest : undefined;
  }

  private async manifestAt(digest: string): Promise<Manifest> {
    return manifest.view(jsonIn(await this.verified('manifests', digest)));
  }

  // Of an index, Flux's client takes linux/amd64, which is also what an entry with no platform counts as.
  private async imageIn(found: Manifest): Promise<Manifest> {
    const entry = found.manifests.find(
      ({ platform: { os = 'linux', architecture = 'amd64' } }) => os === 'linux' && architecture === 'amd64',
    );
    return entry ? this.manifestAt(entry.digest ?? '') : found;
  }

  private async verified(kind: 'manifests' | 'blobs', digest: string): Promise<Buffer> {
    if (!DIGEST.test(digest)) throw new FetchFailed(`${JSON.stringify(digest)} is no digest`);
    const address = `${this.url}@${digest}`;
    const cached = this.options.cache.get(address);
    if (cached) return cached;

    this.refuseOffline('the cache lacks it');
    const { body } = await this.session.get(`${kind}/${digest}`, kind === 'blobs' ? LAYER : MANIFEST);
    const algorithm = digest.slice(0, digest.indexOf(':'));
    if (hash(algorithm, body) !== digest)
      throw new FetchFailed(`what the registry sent for ${digest} has another digest`);
    this.options.cache.set(address, body);
    return body;
  }

  private async remembered<Answer>(question: string, ask: () => Promise<Answer>): Promise<Answer> {
    const { cache, offline, remembersTags } = this.options;
    const address = `${this.url} ${question}`;
    const known = offline && remembersTags ? cache.get(address) : undefined;
    if (known) return JSON.parse(known.toString()) as Answer;
    this.refuseOffline(remembersTags ? 'the cache lacks the chart' : 'it is not pinned to a digest');
    const answer = await ask();
    if (remembersTags) cache.set(address, Buffer.from(JSON.stringify(answer)));
    return answer;
  }

  private refuseOffline(reason: string): void {
    if (this.options.offline) throw new Offline(reason);
  }
}

function hash(algorithm: string, bytes: Buffer): string {
  return `${algorithm}:${createHash(algorithm).update(bytes).digest('hex')}`;
}
