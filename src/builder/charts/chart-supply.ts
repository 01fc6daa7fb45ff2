import { formatId, idOf } from '../../model/object-id.js';
import type { JsonObject } from '../../syntax/json.js';
import { Artifact } from '../artifact.js';
import { DownloadCache } from '../fetch/download-cache.js';
import { FetchFailed, Offline, VersionMissing, withoutLogins } from '../fetch/failure.js';
import type { FetchOptions } from '../fetch/fetch-source.js';
import type { RegistryOptions } from '../fetch/registry.js';
import { ignoreRulesOf } from '../source/ignoring.js';
import { Chart } from './chart.js';
import { filesOfArchive, loadArchive, withoutTopFolder, withSubchartsUnpacked } from './load.js';

const MAX_SCHEMA_MIB = 16;

interface Repository {
  archiveOf(chart: string, range: string): Promise<Buffer>;
}

export interface ArtifactChart {
  readonly chart: Chart;
  /** The tag or digest that was asked for, after a range is resolved. */
  readonly reference: string;
  readonly digest: string;
}

/** Fetches charts and schemas, each once a run and once into the cache. Its methods reject with FetchFailed. */
export class ChartSupply {
  private readonly options: RegistryOptions;
  private readonly answers = new Map<string, Promise<unknown>>();

  constructor({ tools, cacheDir, offline }: FetchOptions) {
    this.options = { tools, offline, cache: new DownloadCache(cacheDir) };
  }

  /** From an HTTP or OCI Helm repository. */
  fromRepository(url: string, name: string, range: string, { insecure = false } = {}): Promise<Chart> {
    return this.once(['chart', url, insecure, name, range], async () => {
      const repository = await this.once(['repository', url, insecure], () => this.open(url, insecure));
      return new Chart(await loadArchive(await repository.archiveOf(name, range), withoutLogins(url)));
    });
  }

  fromOciRepository(source: JsonObject): Promise<ArtifactChart> {
    const from = formatId(idOf(source));
    return this.once(['artifact', source.spec], async () => {
      const { fetchOciChart } = await import('../fetch/oci-chart.js');
      const { bytes, digest, reference } = await fetchOciChart(source, this.options);
      const layer = { regular: await filesOfArchive(bytes, from), links: new Set<string>() };
      const { files } = new Artifact(layer, { ignore: ignoreRulesOf(source) });
      return { chart: new Chart(await withSubchartsUnpacked(withoutTopFolder(files), from)), reference, digest };
    });
  }

  schemaAt(url: string): Promise<Buffer> {
    const { cache, offline } = this.options;
    return this.once(['schema', url], async () => {
      const cached = cache.get(url);
      if (cached) return cached;
      if (offline) throw new Offline('the cache lacks it');
      const { download, jsonIn } = await import('../fetch/http.js');
      const { status, body } = await download(new URL(url), { maxMib: MAX_SCHEMA_MIB });
      if (status !== 200) throw new FetchFailed(`the server answers ${status}`);
      // What is no JSON must not be kept.
      jsonIn(body);
      cache.set(url, body);
      return body;
    });
  }

  private async open(url: string, insecure: boolean): Promise<Repository> {
    if (!url.startsWith('oci://')) {
      const { HttpChartRepository } = await import('../fetch/helm-repository.js');
      return new HttpChartRepository(url, this.options);
    }
    const { OciChartRepository } = await import('../fetch/oci-chart.js');
    return new OciChartRepository(url, { ...this.options, insecure });
  }

  private once<Answer>(question: unknown[], ask: () => Promise<Answer>): Promise<Answer> {
    const key = JSON.stringify(question);
    const answer =
      (this.answers.get(key) as Promise<Answer> | undefined) ??
      ask().catch((error: unknown) => {
        // A remembered list of tags may be out of date, so nothing follows from what it lacks.
        const isStale = error instanceof VersionMissing && this.options.offline;
        throw isStale ? new Offline('the cache lacks the chart') : error;
      });
    this.answers.set(key, answer);
    return answer;
  }
}
