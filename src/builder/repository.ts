import { realpathSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { readFailure } from '../syntax/text.js';
import { existsIn, namedEntries } from './entries.js';
import { type Files, folderFiles, haveSameContent, shownPath } from './files.js';
import { Git, workTreeAround } from './git.js';
import type { Tools } from './tools.js';

export interface RepositoryFlags {
  readonly root?: string;
  /** Folders, by `KIND/NAMESPACE/NAME`. */
  readonly source?: ReadonlyMap<string, string>;
}

export interface Repository {
  readonly root: string;
  /** As paths from the root. */
  readonly entries: readonly string[];
  readonly checkout: Files;
  readonly remoteUrls: readonly string[];
  /** The files of `--source`, by `KIND/NAMESPACE/NAME`. */
  readonly given: ReadonlyMap<string, Files>;
  readonly baseAt: (revision: string) => Promise<Base>;
}

/** The revision that a change starts from. */
export interface Base {
  readonly files: Files;
  /** Whether HEAD is another commit, or the work tree has something to commit. */
  readonly isBehind: () => boolean;
}

/** Opens the repository around the entries as they were written. Throws, with the remedy, if there is none. */
export async function openRepository(
  written: readonly string[],
  flags: RepositoryFlags,
  tools: Tools,
): Promise<Repository> {
  const folders = written.map((entry) => realFolder(entry, 'the entry'));
  const root = flags.root === undefined ? rootAround(folders[0]) : realFolder(flags.root, '--root');
  const git = workTreeAround(root) === undefined ? undefined : Git.in(root, tools);
  const commit = await git?.commitOf('HEAD');
  const checkout = { ...folderFiles(root, await git?.ignoredPaths()), commit };
  const entries =
    folders.length > 0 ? folders.map((folder) => entryOf(folder, root, checkout)) : foundEntries(checkout, root);
  const given = [...(flags.source ?? [])].map(
    ([id, folder]) => [id, folderFiles(realFolder(folder, `--source ${id}`))] as const,
  );
  return {
    root,
    entries: [...new Set(entries)],
    checkout,
    remoteUrls: (await git?.remoteUrls()) ?? [],
    given: new Map(given),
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
