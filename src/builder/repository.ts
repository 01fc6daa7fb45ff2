import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, posix, relative, sep } from 'node:path';
import type { RepositoryFile } from '../model/build.js';
import { readFailure } from '../syntax/text.js';
import { Checkout, differingPaths, type View } from './checkout/checkout.js';
import { type History, historyOf } from './checkout/history.js';
import { mergeBaseOf } from './checkout/merge-base.js';
import { existsIn, type Layout, layoutsIn, namedEntries, pathsWrittenIn } from './entries.js';
import { type Files, folderFiles, shownPath } from './files.js';
import { workTreeAround } from './git.js';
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
  /** The files of `--source`, by `KIND/NAMESPACE/NAME`, for the checkout or for one of its commits. */
  readonly givenAt: (side: Files) => ReadonlyMap<string, Files>;
  readonly baseAt: (revision: string) => Promise<Base>;
}

/** The commit that a change starts from: the merge base of a revision and HEAD. */
export interface Base {
  /** A file that the change leaves alone is the same object as in the checkout. */
  readonly files: Files;
  /** The paths from the root that the change adds, edits or removes. */
  readonly changedPaths: ReadonlySet<string>;
  /** Whether HEAD is another commit, or the work tree has something to commit. */
  readonly isBehind: () => boolean;
  /** The commits before the last edits of these files of its own, and of those that the change edits. */
  historyOf(files: readonly RepositoryFile[]): Promise<History>;
  filesAt(commit: string): Promise<Files>;
}

/** Opens the repository around the entries as they were written. Throws, with the remedy, if there is none. */
export async function openRepository(
  written: readonly string[],
  flags: RepositoryFlags,
  tools: Tools,
): Promise<Repository> {
  const folders = written.map((entry) => realFolder(entry, 'the entry'));
  const top = flags.root === undefined ? rootAround(folders[0]) : realFolder(flags.root, '--root');
  const whole = await readFolder(top, tools);
  const remoteUrls = whole.clone?.facts.remoteUrls ?? [];
  const named = folders.map((folder) => entryOf(folder, top, whole.files));
  const search = { top, files: whole.files, remoteUrls, mayDescend: flags.root === undefined };
  const { folder: subfolder, entries } = named.length > 0 ? layoutAround(named, search) : foundLayout(search);
  const root = join(top, subfolder);
  const { clone, view, files: checkout } = root === top ? whole : await readFolder(root, tools);
  const given: { id: string; folder: string; files: Files }[] = [];
  for (const [id, path] of flags.source ?? []) {
    const folder = realFolder(path, `--source ${id}`);
    // Other sources are packed from a folder as it is, often from one that Git ignores.
    const files = id.startsWith('GitRepository/') ? (await readFolder(folder, tools)).files : folderFiles(folder);
    given.push({ id, folder: relative(root, folder).split(sep).join('/'), files });
  }
  return {
    root,
    entries: [...new Set(entries)],
    checkout,
    remoteUrls,
    givenAt: (side) => new Map(given.map(({ id, folder, files }) => [id, asOf(side, files, folder, checkout)])),
    async baseAt(revision) {
      if (!clone || !view) throw new Error(`--base needs git on PATH, and ${shownPath(root)} to be in a Git work tree`);
      const commit = await mergeBaseOf(revision, clone);
      const files = await clone.at(commit, view);
      const changedPaths = differingPaths(files, view);
      return {
        files,
        changedPaths,
        isBehind: () => files.commit !== view.commit || changedPaths.size > 0,
        historyOf(some) {
          const shown = new Set(some.map(({ path }) => path));
          const paths = [...files.regular].filter(([, file]) => shown.has(file.path)).map(([path]) => path);
          return historyOf([...paths, ...changedPaths], commit, clone);
        },
        filesAt: (earlier) => clone.at(earlier, view),
      };
    },
  };
}

/**
 * A folder within the root changes with the repository. What Git ignores there is the same on every side, and so is a
 * folder that a commit lacks, such as one that CI has fetched.
 */
function asOf(side: Files, own: Files, folder: string, checkout: Files): Files {
  const prefix = folder === '' ? '' : `${folder}/`;
  const below = [...side.regular].filter(([path]) => path.startsWith(prefix));
  if (below.length === 0) return side === checkout ? own : asOf(checkout, own, folder, checkout);
  const ignored = [...own.regular].filter(([path]) => !checkout.regular.has(prefix + path));
  const tracked = below.map(([path, file]) => [path.slice(prefix.length), file] as const);
  return { ...own, regular: new Map([...ignored, ...tracked]) };
}

/** Git's view of a folder. One that lies outside Git, or that Git ignores as a whole, is read as it is. */
async function readFolder(folder: string, tools: Tools): Promise<{ clone?: Checkout; view?: View; files: Files }> {
  const clone = await Checkout.open(folder, tools);
  const view = await clone?.current();
  const isInGit = view !== undefined && (view.regular.size > 0 || clone?.facts.isTop === true);
  return isInGit ? { clone, view, files: view } : { clone, files: folderFiles(folder) };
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
  const files = folderFiles(entry);
  const fromHere = relative(here, entry);
  const isElsewhere = fromHere.startsWith('..') || isAbsolute(fromHere);
  const paths = [...namedEntries(files), ...(isElsewhere ? pathsWrittenIn(files, '.') : [])];
  const path = paths.find((named) => entry.endsWith(sep + join(named)));
  return path === undefined ? here : entry.slice(0, -path.length - 1);
}

function entryOf(folder: string, root: string, checkout: Files): string {
  const entry = relative(root, folder).split(sep).join('/') || '.';
  if (entry === '..' || entry.startsWith('../'))
    throw new Error(`the entry ${shownPath(folder)} is outside ${shownPath(root)}; name its repository with --root`);
  if (!existsIn(checkout, entry))
    throw new Error(`the entry ${shownPath(folder)} has no files; name the folder given to \`flux bootstrap --path\``);
  return entry;
}

interface Search {
  readonly top: string;
  readonly files: Files;
  readonly remoteUrls: readonly string[];
  /** The source may start at a subfolder, as one does that is pushed to a registry. */
  readonly mayDescend: boolean;
}

/** The whole repository is searched only where the first entry names paths, and none exists from its top. */
function layoutAround(entries: readonly string[], { files, remoteUrls, mayDescend }: Search): Layout {
  const [first = '.'] = entries;
  const fromTop = { folder: '.', entries };
  if (!mayDescend || !first.includes('/')) return fromTop;
  let namesSome = false;
  for (const path of pathsWrittenIn(files, first)) {
    if (existsIn(files, path)) return fromTop;
    namesSome = true;
  }
  if (!namesSome) return fromTop;

  const holdsAll = ({ folder, entries: found }: Layout): boolean =>
    entries.every((entry) => found.includes(posix.relative(folder, entry)));
  const { folder } = layoutsIn(files, remoteUrls).find(holdsAll) ?? fromTop;
  return { folder, entries: entries.map((entry) => posix.relative(folder, entry)) };
}

function foundLayout({ top, files, remoteUrls, mayDescend }: Search): Layout {
  const layouts = layoutsIn(files, remoteUrls);
  const [only, second] = layouts;
  if (only && !second && (mayDescend || only.folder === '.')) return only;
  const [missing] = namedEntries(files);
  let remedy = "name a cluster's folder, as given to `flux bootstrap --path`";
  if (missing) remedy = `${missing} is synced but not there; correct that, or name the source's folder with --root`;
  if (only) remedy = `name its source's folder with --root: ${layouts.map(({ folder }) => folder).join(', or ')}`;
  throw new Error(`found no entry in ${shownPath(top)}: ${remedy}`);
}
