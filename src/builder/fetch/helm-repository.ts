import { createHash } from 'node:crypto';
import { FetchFailed, Offline, VersionMissing, VersionUnusable } from './failure.js';
import { HelmIndex, type IndexEntry } from './helm-index.js';
import { helmLogin } from './helm-login.js';
import { download, loginIn, nextUrl } from './http.js';
import type { RegistryOptions } from './registry.js';
import { chartVersionIn } from './versions.js';

// source-controller takes an index of 50 MiB and a chart of 10 by default, and can be told to take more.
const MAX_INDEX_MIB = 128;
const MAX_CHART_MIB = 32;

/** An HTTP Helm repository. Its index is fetched once a run. Its methods reject with FetchFailed. */
export class HttpChartRepository {
  private index: Promise<HelmIndex> | undefined;
  private readonly base: URL;

  constructor(
    private readonly url: string,
    private readonly options: Pick<RegistryOptions, 'cache' | 'offline' | 'tools'>,
  ) {
    const base = URL.parse(url);
    if (!base || !/^https?:$/.test(base.protocol)) throw new FetchFailed('it is no http or https URL');
    base.pathname = base.pathname.replace(/\/*$/, '/');
    this.base = base;
  }

  async archiveOf(chart: string, range: string): Promise<Buffer> {
    const entry = await this.resolve(chart, range);
    const address = `${this.url} ${chart} ${entry.version} ${entry.digest ?? entry.created}`;
    const cached = this.options.cache.get(address);
    // Flux does not look at the digest. Here it only tells whether the cache is current.
    if (cached && (this.options.offline || fitsDigest(cached, entry))) return cached;
    if (this.options.offline) throw new Offline('the cache lacks the chart');

    const archive = await this.get(locationOf(entry, range), MAX_CHART_MIB);
    this.options.cache.set(address, archive);
    return archive;
  }

  /** Under `--offline`, the answer is that of the last run that could ask. */
  private async resolve(chart: string, range: string): Promise<IndexEntry> {
    const { cache, offline } = this.options;
    const question = `${this.url} ${chart} in ${range}`;
    if (offline) {
      const answer = cache.get(question);
      if (!answer) throw new Offline('the cache lacks the chart');
      return JSON.parse(answer.toString()) as IndexEntry;
    }

    this.index ??= this.get('index.yaml', MAX_INDEX_MIB).then((bytes) => new HelmIndex(bytes.toString()));
    const entry = entryIn(await this.index, chart, range);
    cache.set(question, Buffer.from(JSON.stringify(entry)));
    return entry;
  }

  private async get(location: string, maxMib: number): Promise<Buffer> {
    const url = nextUrl(location, this.base);
    // A token in the repository's query goes with each of its own files.
    if (!URL.canParse(location)) url.search = this.base.search;
    const login = helmLogin(this.url, this.options.tools);
    const isTrusted = url.origin === this.base.origin || login.isForAllHosts;
    const authorization = isTrusted ? login.authorization : undefined;
    const { status, body } = await download(url, { maxMib, authorization, tls: isTrusted ? login.tls : undefined });
    if (status === 200) return body;
    if (status !== 401 && status !== 403) throw new FetchFailed(`${url.host} answers ${status} for ${url.pathname}`);
    if (!authorization && loginIn(url)) throw new FetchFailed('it refused the login in its URL');
    throw new FetchFailed(`it ${authorization ? "refused Helm's login" : 'wants a login'} (helm repo add --username)`);
  }
}

function entryIn(index: HelmIndex, chart: string, range: string): IndexEntry {
  // Of two that are equal as versions, Flux takes the later.
  const entries = index.entriesOf(chart).sort((one, other) => other.created.localeCompare(one.created));
  const versions = entries.map(({ version }) => version);
  try {
    if (entries.length > 0) return entries[versions.indexOf(chartVersionIn(versions, range))] as IndexEntry;
    const others = index.charts().filter((name) => name !== chart);
    throw new VersionMissing(range, [], others);
  } catch (error) {
    throw error instanceof VersionMissing && index.isCutOff() ? new FetchFailed('its index.yaml is cut off') : error;
  }
}

/** Unlike Helm, Flux downloads whatever an index names with its HTTP client. */
function locationOf({ url, version }: IndexEntry, range: string): string {
  if (!url) throw new VersionUnusable(range, version, 'its index has no URL for it; choose another version');
  if (!url.startsWith('oci://')) return url;
  const why = 'its index names an oci:// address for it, which Flux cannot follow; make that OCI registry the source';
  throw new VersionUnusable(range, version, why);
}

function fitsDigest(archive: Buffer, { digest }: IndexEntry): boolean {
  return !digest || digest.replace('sha256:', '') === createHash('sha256').update(archive).digest('hex');
}
