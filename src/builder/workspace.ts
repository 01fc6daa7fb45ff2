import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Build } from '../model/build.js';
import { idOf } from '../model/object-id.js';
import { objectsIn } from '../syntax/go-yaml/to-json.js';
import { isObject, type JsonObject } from '../syntax/json.js';
import { oncePer } from '../syntax/memoize.js';
import { LineIndex } from '../syntax/text-position.js';
import { decodeText, readFailure } from '../syntax/text.js';
import { parseDocuments } from '../syntax/yaml-file/documents.js';
import { defaultCacheDir, ResultCache } from './cache.js';
import { ChartSupply } from './charts/chart-supply.js';
import { type Cluster, ClusterBuilder } from './cluster/cluster.js';
import { buildAlong, buildOnePart } from './cluster/one-part.js';
import { existsIn } from './entries.js';
import { excludedBy, type ExcludeFlags } from './exclusions.js';
import { fetchSource } from './fetch/fetch-source.js';
import type { Files } from './files.js';
import { Helm } from './helm/program.js';
import { Kustomize } from './kustomize/program.js';
import { buildChange, type BuiltChange } from './reach/built-change.js';
import { ChangedFiles } from './reach/file-questions.js';
import { actionsAfter } from './release/action.js';
import type { ReleaseOptions } from './release/job.js';
import { type Base, openRepository, type RepositoryFlags } from './repository.js';
import type { SourceSupply } from './sources.js';
import { Tools } from './tools.js';

/** The flags that the commands which build have in common. */
export interface BuildFlags extends RepositoryFlags, ExcludeFlags {
  readonly offline?: boolean;
  /** False under `--no-logins`. */
  readonly logins?: boolean;
  readonly cacheDir?: string;
  readonly with?: readonly string[];
  readonly kubeconfig?: string;
  readonly fluxVersion?: string;
  readonly kubeVersion?: string;
  /** In milliseconds. */
  readonly toolTimeout: number;
}

export interface BuildRequest {
  /** As `KIND/NAMESPACE/NAME`: the one Kustomization or release that is asked for. */
  readonly only?: string;
  readonly signal?: AbortSignal;
}

export interface Workspace {
  readonly root: string;
  /** As paths from the root. */
  readonly entries: readonly string[];
  /** Whether the repository may have a cluster that is not among them. */
  hasOtherEntries(): boolean;
  /** Where the machine has failed a tool so far, or a limit has stopped one. */
  readonly failures: ReadonlySet<string>;
  build(entry: string, request?: BuildRequest): Promise<Cluster>;
  /** As much of both sides as the change needs. The base must have the entry too. */
  buildChange(entry: string, base: Base, signal?: AbortSignal): Promise<BuiltChange>;
  baseAt(revision: string): Promise<Base>;
  earlierBuilds(entry: string, base: Base, signal?: AbortSignal): EarlierBuilds;
}

/** One entry at the commits before a base. */
export interface EarlierBuilds extends Pick<Base, 'historyOf'> {
  /** The first of these parts, each as `KIND/NAMESPACE/NAME`; the others lead to it. Undefined where the commit cannot be read. */
  build(
    commit: string,
    way: readonly string[],
  ): Promise<Pick<Build, 'kustomizations' | 'releases' | 'objects'> | undefined>;
}

export type Progress = (entry: string, done: number, known: number) => void;

/** Opens the repository around the entries, and cleans up after `use`. Throws, with the remedy, if it cannot be built at all. */
export async function inWorkspace<Result>(
  written: readonly string[],
  flags: BuildFlags,
  progress: Progress,
  use: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const tools = new Tools(flags.toolTimeout, flags.logins);
  try {
    const cache = new ResultCache(resolve(flags.cacheDir ?? defaultCacheDir()));
    const result = await use(await open(written, flags, { tools, cache, progress }));
    cache.trim();
    return result;
  } finally {
    tools.close();
  }
}

async function open(
  written: readonly string[],
  flags: BuildFlags,
  { tools, cache, progress }: { tools: Tools; cache: ResultCache; progress: Progress },
): Promise<Workspace> {
  const repository = await openRepository(written, flags, tools);
  const { root, entries, checkout, remoteUrls, givenAt, baseAt } = repository;
  const kustomize = await Kustomize.find(tools, cache);

  const { offline = false } = flags;
  // What a login has fetched must not come out of the cache for someone who only knows its address.
  const cacheDir = resolve(flags.cacheDir ?? defaultCacheDir(), tools.usesLogins ? '' : 'no-logins');
  const fetched = new Map<string, Promise<Files>>();
  const supply: Omit<SourceSupply, 'checkout' | 'given'> = {
    remoteUrls,
    fetch(source) {
      const key = JSON.stringify([idOf(source), source.spec]);
      const files = fetched.get(key) ?? fetchSource(source, { tools, cacheDir, offline });
      fetched.set(key, files);
      return files;
    },
  };
  // Both sides of a change get one commit, so that it does not show in every label.
  const supplyOf = oncePer((files: Files) => ({
    ...supply,
    checkout: { ...files, commit: checkout.commit },
    given: givenAt(files),
  }));
  const helm = new Helm(tools, cache);
  const charts = new ChartSupply({ tools, cacheDir, offline });
  const isExcluded = excludedBy(flags, root);
  const outside = (flags.with ?? []).flatMap(readObjects);
  const cluster =
    flags.kubeconfig === undefined
      ? undefined
      : await (await import('./api/cluster.js')).readCluster(flags.kubeconfig, { offline });

  const builderOf = (
    entry: string,
    files: Files,
    signal = new AbortController().signal,
    actionOf?: ReleaseOptions['actionOf'],
  ): Promise<ClusterBuilder> =>
    ClusterBuilder.open(entry, {
      ...{ tools, cache, cluster, kustomize, helm, charts, offline, outside, signal, actionOf },
      supply: supplyOf(files),
      listed: cluster?.listed,
      live: cluster?.objects ?? [],
      fluxVersion: flags.fluxVersion ?? cluster?.fluxVersion,
      serverVersion: flags.kubeVersion ?? cluster?.serverVersion,
      isExcluded: (path) => isExcluded(join(root, path, 'kustomization.yaml')),
      onProgress: (done, known) => progress(entry, done, known),
    });
  const changedSince = oncePer(
    ({ files, changedPaths, edits, isBehind }: Base) =>
      new ChangedFiles({ changedPaths, edits }, [supplyOf(files).checkout, supplyOf(checkout).checkout], isBehind(), [
        ...supplyOf(files).given,
        ...supplyOf(checkout).given,
      ]),
  );

  return {
    root,
    entries,
    hasOtherEntries: repository.hasOtherEntries,
    failures: tools.failures,
    async build(entry, { only, signal } = {}) {
      const builder = await builderOf(entry, checkout, signal);
      if (only !== undefined) return buildOnePart(builder, only);
      await builder.expand();
      return builder.finish();
    },
    async buildChange(entry, base, signal) {
      // Both sides are rendered alike, or what only an upgrade prints would show as a change.
      const before = await builderOf(entry, base.files, signal, () => 'upgrade');
      const openOn = (files: Files): Promise<ClusterBuilder> => builderOf(entry, files, signal, actionsAfter(before));
      return buildChange(before, await openOn(checkout), changedSince(base), openOn);
    },
    baseAt,
    earlierBuilds: (entry, base, signal) => ({
      historyOf: (files) => base.historyOf(files),
      async build(commit, way) {
        try {
          const files = await base.filesAt(commit);
          if (!existsIn(files, entry)) return { kustomizations: [], releases: [], objects: [] };
          return await buildAlong(await builderOf(entry, files, signal), way);
        } catch {
          // As in a partial clone. The finding then says that the history does not tell.
          signal?.throwIfAborted();
          return undefined;
        }
      },
    }),
  };
}

function readObjects(path: string): JsonObject[] {
  let content: string;
  try {
    content = decodeText(readFileSync(path));
  } catch (error) {
    throw new Error(`cannot read --with ${path}: ${readFailure(error)}`, { cause: error });
  }
  const objects = objectsIn(content)?.flatMap((value) =>
    Array.isArray(value.items) ? value.items.filter(isObject) : [value],
  );
  if (objects?.every((value) => typeof value.kind === 'string')) return objects;
  const { problem } = parseDocuments(content);
  if (problem)
    throw new Error(`--with ${path}:${new LineIndex(content).positionOf(problem.offset).line}: ${problem.message}`);
  throw new Error(`--with ${path} must hold Kubernetes objects, each with a kind, as YAML or JSON`);
}
