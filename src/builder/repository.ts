import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, posix, relative, sep } from 'node:path';
import type { RepositoryFile } from '../model/build.js';
import { once } from '../syntax/memoize.js';
import { readFailure } from '../syntax/text.js';
import { isWithin } from './artifact.js';
import { type Edit, editsBetween, readFolder, type View } from './checkout/checkout.js';
import { type Commit, commitsOnFluxgate, editedSettings } from './checkout/commits.js';
import { type History, historyOf } from './checkout/history.js';
import { mergeBaseOf } from './checkout/merge-base.js';
import { existsIn, type Layout, layoutsIn, namedEntries, pathsWrittenIn } from './entries.js';
import { type Files, folderFiles, shownPath } from './files.js';
import { workTreeAround } from './git.js';
import { GivenSource } from './given-source.js';
import type { Tools } from './tools.js';

export interface RepositoryFlags {
  readonly root?: string;
  /** Folders, by `KIND/NAMESPACE/NAME`. */
  readonly source?: ReadonlyMap<string, string>;
  /** Whether the entries are all that the repository has, where its settings tell. */
  readonly isEveryEntry?: boolean;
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
  /** Whether the repository may have a cluster that is not among the entries. It may search every file. */
  readonly hasOtherEntries: () => boolean;
}

/** The commit that a change starts from: the merge base of a revision and HEAD. */
export interface Base {
  /** A file that the change leaves alone is the same object as in the checkout. */
  readonly files: Files;
  /** The paths from the root that the change adds, edits or removes. Those of `--source` may lead above it. */
  readonly changedPaths: ReadonlySet<string>;
  readonly edits: readonly Edit[];
  /** Whether HEAD is another commit, or the work tree has something to commit. */
  readonly isBehind: () => boolean;
  /** The commits before the last edits of these files of its own, and of those that the change edits. */
  historyOf(files: readonly RepositoryFile[]): Promise<History>;
  filesAt(commit: string): Promise<Files>;
  commitsOnFluxgate(): Promise<Commit[]>;
  /** The path of the settings file, if the change adds, edits or removes it. */
  editedSettings(): Promise<string | undefined>;
  /** Where the entries are found: those whose root the change removes or points elsewhere. They must still be judged. */
  readonly strandedEntries: readonly string[];
  /** Those whose whole folder it removes, as the user would write them. */
  readonly removedEntries: readonly string[];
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
  const given: GivenSource[] = [];
  for (const [id, path] of flags.source ?? []) {
    const folder = realFolder(path, `--source ${id}`);
    given.push(await GivenSource.open(id, folder, { root, checkout }, tools));
  }
  return {
    root,
    entries: [...new Set(entries)],
    checkout,
    remoteUrls,
    givenAt: (side) => new Map(given.map((source) => [source.id, source.at(side)])),
    hasOtherEntries: once(() => !(flags.isEveryEntry ?? (named.length === 0 || areAll(entries, checkout, remoteUrls)))),
    async baseAt(revision) {
      if (!clone || !view) throw new Error(`--base needs git on PATH, and ${shownPath(root)} to be in a Git work tree`);
      const commit = await mergeBaseOf(revision, clone);
      const filesAt = async (earlier: string): Promise<View> => {
        const side = await clone.at(earlier, view);
        for (const source of given) await source.readAt(earlier, side);
        return side;
      };
      const files = await filesAt(commit);
      const edits = new Map([
        ...editsBetween(files, view),
        ...given.flatMap((source) => [...source.editsSince(files)]),
      ]);
      const changedPaths = new Set(edits.keys());
      const earlier = named.length === 0 && mayLoseEntry(files, edits) ? layoutsIn(files, remoteUrls) : [];
      const atRoot = earlier.find(({ folder }) => folder === '.')?.entries ?? [];
      const lost = atRoot.filter((entry) => !entries.includes(entry));
      return {
        files,
        changedPaths,
        edits: [...edits.values()],
        isBehind: () => files.commit !== view.commit || changedPaths.size > 0,
        historyOf(some) {
          const shown = new Set(some.map(({ path }) => path));
          const paths = [...files.regular].filter(([, file]) => shown.has(file.path)).map(([path]) => path);
          return historyOf([...paths, ...changedPaths], commit, clone);
        },
        filesAt,
        commitsOnFluxgate: () => commitsOnFluxgate(commit, clone),
        editedSettings: () => editedSettings(commit, clone),
        strandedEntries: lost.filter((entry) => existsIn(checkout, entry)),
        removedEntries: lost.filter((entry) => !existsIn(checkout, entry)).map((entry) => shownPath(join(root, entry))),
      };
    },
  };
}

/** Where no root Kustomization tells, a folder beside an entry may be another. */
function areAll(entries: readonly string[], files: Files, remoteUrls: readonly string[]): boolean {
  const found = layoutsIn(files, remoteUrls).flatMap((layout) => layout.entries);
  if (found.length > 0) return found.every((entry) => entries.includes(entry));
  const parents = entries.map((entry) => posix.dirname(entry)).filter((parent) => parent !== '.');
  const isBeside = (path: string): boolean =>
    parents.some((parent) => isWithin(posix.dirname(posix.dirname(path)), parent)) &&
    !entries.some((entry) => isWithin(path, entry));
  return ![...files.regular.keys()].some(isBeside);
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

/** Finding the entries reads every file, so it is done again only for a change that removes one, or edits a root. */
function mayLoseEntry(before: Files, edits: ReadonlyMap<string, Edit>): boolean {
  const regular = new Map([...before.regular].filter(([path]) => edits.has(path)));
  return [...edits.values()].some(({ after }) => !after) || namedEntries({ ...before, regular }).length > 0;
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
