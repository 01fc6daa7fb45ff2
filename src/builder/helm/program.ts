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
import { COPIES, type LocalSchemas, SCHEMA_PATH } from '../charts/schema-references.js';
import { writeFiles } from '../files.js';
import { MachineFailed, onThisMachine } from '../machine.js';
import { CannotCheck } from '../stop.js';
import { findProgram, LAZY_COLLECTOR, type Tools } from '../tools.js';
import { readHelm } from './adapter/read.js';
import type { ServedType } from './api-list.js';
import { filesAsController } from './as-controller.js';
import { withDiscovery } from './discovery.js';
import type { HelmResult } from './result.js';
import { type HelmVersion, OLDEST_HELM, readHelmVersion } from './version.js';

const INSTALL = 'install it from https://helm.sh/docs/intro/install/';
// Nothing listens there. It stops any request that Helm would make of its own.
const NO_PROXY_THERE = 'http://127.0.0.1:0';
// Under `--dry-run=server` alone, Helm 3 keeps its own API list.
const WITH_CLUSTER = { 3: '--validate', 4: '--dry-run=server' };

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
  /** As `.Release.IsUpgrade`. */
  readonly isUpgrade?: true;
  /** A second render of the same, which the cache keeps apart from the first. */
  readonly again?: boolean;
}

interface Program {
  readonly path: string;
  /** By `helm version`. */
  readonly printed: string;
  readonly version: HelmVersion;
}

/** The real `helm`, with its results cached. It is looked for when the first chart needs it. */
export class Helm {
  private program: Promise<Program> | undefined;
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
    const program = await this.find();
    const schemas = request.schemas && [...request.schemas.rewritten, ...request.schemas.copies];
    const inputs = { ...request, chart: request.chart.digest, schemas };
    const key = createHash('sha256').update(jsonText(['helm', program.printed, inputs]));
    const run = (): Promise<Ended> => this.withAllKinds(program, request);
    const result = await this.tools.inTurn(() => this.runs.resultOf({ digest: key.digest(), run, read: readHelm }));
    return result.type === 'objects-refused' ? { type: 'refused', cause: result.cause } : result;
  }

  /** Rejects with CannotCheck where there is no helm that will do. */
  async version(): Promise<HelmVersion> {
    return (await this.find()).version;
  }

  private find(): Promise<Program> {
    return (this.program ??= onThisMachine(this.tools, 'helm', async () => {
      const path = findProgram('helm');
      if (!path) throw new CannotCheck('tool', `rendering charts needs helm on PATH; ${INSTALL}`);
      const { status, stdout } = await this.tools.run(path, ['version', '--short'], { env: this.environment() });
      if (status !== 0) throw new MachineFailed(`at ${path} cannot tell its version; ${INSTALL}`);
      const printed = stdout.toString().trim();
      const version = readHelmVersion(printed);
      if (!version) throw new CannotCheck('tool', `rendering charts needs helm ${OLDEST_HELM} or later; ${INSTALL}`);
      return { path, printed, version };
    }));
  }

  /** Against a cluster, Helm insists on each rendered kind. The real one has them, or a rule says that it cannot. */
  private async withAllKinds(program: Program, request: TemplateRequest): Promise<Ended> {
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

  private async run(program: Program, request: TemplateRequest, flags: readonly string[] = []): Promise<Ended> {
    const { name, namespace, values, integers, kubeVersion, types, isUpgrade } = request;
    const folder = this.folderOf(request);
    const args = [
      ...['template', `--namespace=${namespace}`, '--include-crds', '--values=-'],
      ...flags,
      ...integers.map((assignment) => `--set=${assignment}`),
      ...(isUpgrade ? ['--is-upgrade'] : []),
    ];
    // The values may hold Secrets, so they never touch the disk.
    const options = { env: this.environment(), input: jsonText(values) };
    const helm = (...cluster: string[]): ReturnType<Tools['run']> =>
      this.tools.run(program.path, [...args, ...cluster, '--', name, join(folder, 'chart')], options);
    const { status, stdout, stderr } = await (types
      ? withDiscovery({ version: kubeVersion, types }, (url) =>
          helm(
            `--kube-apiserver=${url}`,
            WITH_CLUSTER[program.version.major],
            '--disable-openapi-validation',
            '--qps=1000',
          ),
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
    const files = new Map([...filesAsController(chart), ...linked(schemas?.rewritten)]);
    // Not every Helm 3 has a flag for that.
    if (!schemas) for (const path of files.keys()) if (SCHEMA_PATH.test(path)) files.delete(path);
    writeFiles(join(folder, 'chart'), files);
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
