import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import type { Build } from '../model/build.js';
import { idOf } from '../model/object-id.js';
import { objectsIn } from '../syntax/go-yaml/to-json.js';
import { isIgnored, parseExclusions } from '../syntax/ignore-patterns.js';
import { isObject, type JsonObject } from '../syntax/json.js';
import { decodeText, readFailure } from '../syntax/text.js';
import { gatherApi } from './api/gather.js';
import { buildCluster } from './build-cluster.js';
import { defaultCacheDir, ResultCache } from './cache.js';
import { ChartSupply } from './charts/chart-supply.js';
import { existsIn, namedEntries } from './entries.js';
import { fetchSource } from './fetch/fetch-source.js';
import { type Files, folderFiles, haveSameContent, shownPath } from './files.js';
import { Git, workTreeAround } from './git.js';
import { Helm } from './helm/program.js';
import { Kustomize } from './kustomize/program.js';
import { maskUnchecked } from './mask.js';
import type { SourceSupply } from './sources.js';
import { Tools } from './tools.js';

/** The flags that the commands which build have in common. */
export interface BuildFlags {
  readonly root?: string;
  readonly offline?: boolean;
  readonly cacheDir?: string;
  /** Folders, by `KIND/NAMESPACE/NAME`. */
  readonly source?: ReadonlyMap<string, string>;
  readonly with?: readonly string[];
  readonly kubeconfig?: string;
  readonly fluxVersion?: string;
  readonly kubeVersion?: string;
  readonly exclude?: readonly string[];
  /** In milliseconds. */
  readonly toolTimeout: number;
}

export interface Workspace {
  readonly root: string;
  /** As paths from the root. */
  readonly entries: readonly string[];
  /** Builds an entry from the work tree, or from the files of another revision. */
  build(entry: string, files?: Files): Promise<Build>;
  baseAt(revision: string): Promise<Base>;
}

/** The revision that a change starts from. */
export interface Base {
  readonly files: Files;
  /** Whether HEAD is another commit, or the work tree has something to commit. */
  readonly isBehind: () => boolean;
}

export type Progress = (entry: string, done: number, known: number) => void;

/** Opens the repository around the entries, and cleans up after `use`. Throws, with the remedy, if it cannot be built at all. */
export async function inWorkspace<Result>(
  written: readonly string[],
  flags: BuildFlags,
  progress: Progress,
  use: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const tools = new Tools(flags.toolTimeout);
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
  const folders = written.map((entry) => realFolder(entry, 'the entry'));
  const root = flags.root === undefined ? rootAround(folders[0]) : realFolder(flags.root, '--root');
  const kustomize = await Kustomize.find(tools, cache);
  const git = workTreeAround(root) === undefined ? undefined : Git.in(root, tools);
  const commit = await git?.commitOf('HEAD');
  const checkout = { ...folderFiles(root, await git?.ignoredPaths()), commit };
  const entries =
    folders.length > 0 ? folders.map((folder) => entryOf(folder, root, checkout)) : foundEntries(checkout, root);

  const { offline = false, exclude = [] } = flags;
  const cacheDir = resolve(flags.cacheDir ?? defaultCacheDir());
  const given = [...(flags.source ?? [])].map(
    ([id, folder]) => [id, folderFiles(realFolder(folder, `--source ${id}`))] as const,
  );
  const fetched = new Map<string, Promise<Files>>();
  const supply: SourceSupply = {
    checkout,
    remoteUrls: (await git?.remoteUrls()) ?? [],
    given: new Map(given),
    fetch(source) {
      const key = JSON.stringify([idOf(source), source.spec]);
      const files = fetched.get(key) ?? fetchSource(source, { tools, cacheDir, offline });
      fetched.set(key, files);
      return files;
    },
  };
  const helm = new Helm(tools, cache);
  const charts = new ChartSupply({ tools, cacheDir, offline });
  const excluded = parseExclusions(exclude);
  const outside = (flags.with ?? []).flatMap(readObjects);
  const cluster =
    flags.kubeconfig === undefined
      ? undefined
      : await (await import('./api/cluster.js')).readCluster(flags.kubeconfig, { offline });

  return {
    root,
    entries: [...new Set(entries)],
    async build(entry, files = checkout) {
      const build = await buildCluster(entry, {
        kustomize,
        helm,
        charts,
        // Both sides of a change get one commit, so that it does not show in every label.
        supply: { ...supply, checkout: { ...files, commit } },
        listed: cluster?.listed,
        offline,
        outside,
        live: cluster?.objects ?? [],
        fluxVersion: flags.fluxVersion ?? cluster?.fluxVersion,
        serverVersion: flags.kubeVersion ?? cluster?.serverVersion,
        isExcluded: (path) => isIgnored(excluded, `${path}/kustomization.yaml`),
        onProgress: (done, known) => progress(entry, done, known),
      });
      const { api, unchecked } = await gatherApi(build, { tools, cache, cluster });
      return { ...build, api, unchecked: maskUnchecked([...build.unchecked, ...unchecked], build.objects) };
    },
    async baseAt(revision) {
      if (!git) throw new Error(`--base needs git on PATH, and ${shownPath(root)} to be in a Git work tree`);
      const base = await git.commitOf(revision);
      if (!base) {
        const remedy = 'fetch it, as with `git fetch --depth=1 origin BRANCH`, or clone with fetch-depth: 0';
        throw new Error(`this clone has no commit "${revision}" for --base; if it is shallow, ${remedy}`);
      }
      const files = await git.filesAt(base, (path) => ({ path: shownPath(join(root, path)) }));
      let isBehind: boolean | undefined;
      return { files, isBehind: () => (isBehind ??= base !== commit || !haveSameContent(files, checkout)) };
    },
  };
}

function realFolder(path: string, role: string): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch (error) {
    throw new Error(`cannot read ${role} ${path}: ${readFailure(error)}; name a folder`, { cause: error });
  }
  throw new Error(`${role} ${path} is a file; name a folder`);
}

/** Outside Git, the entry's own root Kustomization says how deep the entry lies. Failing that, the current folder. */
function rootAround(entry: string | undefined): string {
  const here = realpathSync('.');
  const workTree = workTreeAround(entry ?? here);
  if (workTree || entry === undefined) return workTree ?? here;
  const path = namedEntries(folderFiles(entry)).find((named) => entry.endsWith(sep + join(named)));
  return path === undefined ? here : entry.slice(0, -path.length - 1);
}

function entryOf(folder: string, root: string, checkout: Files): string {
  const entry = relative(root, folder).split(sep).join('/') || '.';
  if (entry.startsWith('..'))
    throw new Error(`the entry ${shownPath(folder)} is outside ${shownPath(root)}; name its repository with --root`);
  if (!existsIn(checkout, entry))
    throw new Error(`the entry ${shownPath(folder)} has no files; name the folder given to \`flux bootstrap --path\``);
  return entry;
}

function foundEntries(checkout: Files, root: string): string[] {
  const named = namedEntries(checkout);
  const entries = named.filter((entry) => existsIn(checkout, entry));
  if (entries.length > 0) return entries;
  const remedy = named[0]
    ? `${named[0]} is synced but not there; if it is in a subfolder, pass that as --root`
    : "name a cluster's folder, as given to `flux bootstrap --path`";
  throw new Error(`found no entry in ${shownPath(root)}: ${remedy}`);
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
  throw new Error(`--with ${path} must hold Kubernetes objects, each with a kind, as YAML or JSON`);
}
