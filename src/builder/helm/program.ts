import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { JsonObject } from '../../syntax/json.js';
import { jsonText } from '../../syntax/large-integers.js';
import type { ResultCache } from '../cache.js';
import { CachedRuns, type Ended } from '../cached-runs.js';
import { readingOf } from '../charts/chart-reading.js';
import type { Chart } from '../charts/chart.js';
import { COPIES, type LocalSchemas } from '../charts/schema-references.js';
import { writeFiles } from '../files.js';
import { findProgram, LAZY_COLLECTOR, type Tools } from '../tools.js';
import { readHelm } from './adapter/read.js';
import type { ServedType } from './api-list.js';
import { filesAsController } from './as-controller.js';
import { withDiscovery } from './discovery.js';
import type { HelmResult } from './result.js';

const INSTALL = 'install version 4 from https://helm.sh/docs/intro/install/';
// Nothing listens there. It stops any request that Helm would make of its own.
const NO_PROXY_THERE = 'http://127.0.0.1:0';

export interface TemplateRequest {
  readonly chart: Chart;
  /** Undefined to leave the chart's schemas aside. */
  readonly schemas: LocalSchemas | undefined;
  readonly name: string;
  readonly namespace: string;
  readonly values: JsonObject;
  /** As `path=1`, for the values that must be integers. */
  readonly integers: readonly string[];
  /** As `v1.34.3`. */
  readonly kubeVersion: string;
  /** The cluster's API list, where Helm's own would not do. */
  readonly types: readonly ServedType[] | undefined;
  /** A second render of the same, which the cache keeps apart from the first. */
  readonly again?: boolean;
}

/** The real `helm`, with its results cached. It is looked for when the first chart needs it. */
export class Helm {
  private program: Promise<{ path: string; version: string }> | undefined;
  private readonly folders = new Map<string, string>();
  private readonly runs: CachedRuns;

  constructor(
    private readonly tools: Tools,
    cache: ResultCache,
  ) {
    this.runs = new CachedRuns('helm', tools, cache);
  }

  /** With hooks and `crds/`. Rejects with CannotCheck where the machine fails. */
  async template(request: TemplateRequest): Promise<HelmResult> {
    const { path, version } = await (this.program ??= this.find());
    const schemas = request.schemas && [...request.schemas.rewritten, ...request.schemas.copies];
    const inputs = { ...request, chart: request.chart.digest, schemas };
    const key = createHash('sha256').update(jsonText(['helm', version, inputs]));
    const run = (): Promise<Ended> => this.withAllKinds(path, request);
    const result = await this.tools.inTurn(() => this.runs.resultOf({ digest: key.digest(), run, read: readHelm }));
    return result.type === 'objects-refused' ? { type: 'refused', cause: result.cause } : result;
  }

  private async find(): Promise<{ path: string; version: string }> {
    const path = findProgram('helm');
    if (!path) throw new Error(`rendering charts needs helm on PATH; ${INSTALL}`);
    const env = this.environment();
    const { status, stdout } = await this.tools.run(path, ['version', '--short'], { env }).catch((error: Error) => {
      throw new Error(`${path} version ${error.message}`);
    });
    const version = stdout.toString().trim();
    if (status !== 0 || /^v?[1-3]\./.test(version)) throw new Error(`${path} is too old or broken; ${INSTALL}`);
    return { path, version };
  }

  /** Against a cluster, Helm insists on each rendered kind. The real one has them, or a rule says that it cannot. */
  private async withAllKinds(program: string, request: TemplateRequest): Promise<Ended> {
    // Or a time in whole seconds would look as steady as the rest.
    if (request.again && readingOf(request.chart).readsClock) await sleep(1000);
    const { types } = request;
    let ended = await this.run(program, request);
    if (!types) return ended;
    const first = readHelm(ended);
    if (first.type !== 'objects-refused') return ended;
    if (first.unlisted.length > 0) {
      const added = first.unlisted.map((type) => ({ ...type, namespaced: true }));
      ended = await this.run(program, { ...request, types: [...types, ...added] });
      if (readHelm(ended).type !== 'objects-refused') return ended;
    }
    // An object is malformed, and Helm prints it only without a cluster. The rules then say what is wrong with it.
    const apis = new Set(types.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]));
    return this.run(program, { ...request, types: undefined }, [`--api-versions=${[...apis].join()}`]);
  }

  private async run(program: string, request: TemplateRequest, flags: readonly string[] = []): Promise<Ended> {
    const { schemas, name, namespace, values, integers, kubeVersion, types } = request;
    const folder = this.folderOf(request);
    const args = [
      ...['template', `--namespace=${namespace}`, '--include-crds', '--values=-'],
      ...flags,
      ...integers.map((assignment) => `--set=${assignment}`),
      ...(schemas ? [] : ['--skip-schema-validation']),
    ];
    // The values may hold Secrets, so they never touch the disk.
    const options = { env: this.environment(), input: jsonText(values) };
    const helm = (...cluster: string[]): ReturnType<Tools['run']> =>
      this.tools.run(program, [...args, ...cluster, '--', name, join(folder, 'chart')], options);
    const { status, stdout, stderr } = await (types
      ? withDiscovery({ version: kubeVersion, types }, (url) =>
          helm(`--kube-apiserver=${url}`, '--dry-run=server', '--disable-openapi-validation', '--qps=1000'),
        )
      : helm(`--kube-version=${kubeVersion}`));
    return { status, stdout: stdout.toString(), stderr: stderr.replaceAll(folder, '') };
  }

  /** A chart is written once a run, however many releases use it. */
  private folderOf({ chart, schemas }: TemplateRequest): string {
    const key = `${chart.digest} ${schemas !== undefined}`;
    const known = this.folders.get(key);
    if (known) return known;
    const folder = realpathSync(this.tools.newFolder());
    const copies = join(folder, 'schemas');
    const linked = (texts: ReadonlyMap<string, string> = new Map()): [string, string][] =>
      [...texts].map(([path, text]) => [path, text.replaceAll(COPIES, () => pathToFileURL(copies).href)]);
    writeFiles(
      join(folder, 'chart'),
      new Map<string, Buffer | string>([...filesAsController(chart), ...linked(schemas?.rewritten)]),
    );
    writeFiles(copies, new Map(linked(schemas?.copies)));
    this.folders.set(key, folder);
    return folder;
  }

  /** Helm must see no cluster, plugin or setting of the user's. */
  private environment(): NodeJS.ProcessEnv {
    const nowhere = join(devNull, 'none');
    return {
      HELM_CONFIG_HOME: this.tools.emptyFolder,
      HELM_CACHE_HOME: this.tools.emptyFolder,
      HELM_DATA_HOME: this.tools.emptyFolder,
      DOCKER_CONFIG: this.tools.emptyFolder,
      KUBECONFIG: join(this.tools.emptyFolder, 'config'),
      KUBECACHEDIR: nowhere,
      HTTP_PROXY: NO_PROXY_THERE,
      HTTPS_PROXY: NO_PROXY_THERE,
      ...LAZY_COLLECTOR,
    };
  }
}
