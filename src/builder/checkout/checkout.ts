import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { blobIdOf, type Files, type FileWithId, folderFiles, onDisk, pathOf, shownBelow } from '../files.js';
import { type Entry, Git, workTreeAround } from '../git.js';
import { CannotCheck } from '../stop.js';
import type { Tools } from '../tools.js';
import { Blobs } from './blobs.js';
import { withChanges } from './changes.js';
import { withLineFeeds } from './conversion.js';
import { type Facts, indexOfHook, readFacts } from './facts.js';
import { listIndex, listWorkTree } from './listing.js';

// A larger file on disk is most likely not its blob, but what a filter such as LFS made of it.
const MAX_DISK_BYTES = 16 * 2 ** 20;
// A manifest is read for its outline, and again for each build.
const KEPT = { maxSize: 16 * 2 ** 20, sizeCalculation: ({ length }: Buffer) => length + 200 };

/** Files as Git has them, or would have them after `git add --all`. Those of checked-out submodules are among them. */
export interface View extends Files {
  readonly regular: ReadonlyMap<string, FileWithId>;
  /** The commits of the submodules whose files are not to be had. */
  readonly absent: ReadonlyMap<string, string>;
}

type FileAt = (entry: Entry, path: string) => FileWithId;

/** A folder of a Git work tree. It is only read: no filter or hook runs, and nothing is fetched. */
export class Checkout {
  private readonly shown: (path: string) => string;
  private readonly contents = new LRUCache<string, Buffer>(KEPT);
  private readonly submodules = new Map<string, Promise<Checkout | undefined>>();

  private constructor(
    readonly git: Git,
    readonly facts: Facts,
    private readonly tools: Tools,
  ) {
    this.shown = shownBelow(git.folder);
  }

  /** Undefined outside a work tree, and without git. Rejects where git refuses the folder. */
  static async open(folder: string, tools: Tools): Promise<Checkout | undefined> {
    const git = workTreeAround(folder) === undefined ? undefined : Git.in(folder, tools);
    return git && new Checkout(git, await readFacts(git), tools);
  }

  /** What would be committed: in a commit's hook what is staged, and otherwise the whole work tree. */
  async current(): Promise<View> {
    const { git, facts } = this;
    const staged = indexOfHook(facts);
    const listing = await (staged ? listIndex(git, staged) : listWorkTree(git, facts));
    const blobs = blobsOf(git, listing.entries);
    const { entries, edited } = await withChanges(listing, git, facts, blobs);
    const fileAt: FileAt = (entry, path) => ({
      path: this.shown(path),
      id: entry.id,
      read: () => this.contentOf(entry) ?? blobs.read(entry.id) ?? notCheckedOut(this.shown(path)),
    });
    const view = await this.viewOf(entries, fileAt, (inner, { id }) => (staged ? inner.atIfHeld(id) : inner.current()));
    for (const [path, file] of edited) view.regular.set(path, file);
    return { ...view, commit: facts.head };
  }

  /** A file that `other` has with the same content is the very same object, and so is read from disk. */
  async at(commit: string, other?: View, prefix = ''): Promise<View> {
    const entries = await this.git.entriesAt(commit);
    const sharedAt = (path: string, id: string): FileWithId | undefined => {
      const file = other?.regular.get(prefix + path);
      return file?.id === id ? file : undefined;
    };
    const differing = entries.filter(({ raw, id }) => !sharedAt(pathOf(raw), id));
    const blobs = blobsOf(this.git, differing);
    const fileAt: FileAt = ({ id }, path) =>
      sharedAt(path, id) ?? {
        path: this.shown(path),
        id,
        read: () => blobs.read(id) ?? notFetched(this.shown(path), id, commit),
      };
    const view = await this.viewOf(entries, fileAt, (inner, { id }, path) =>
      inner.atIfHeld(id, other, `${prefix}${path}/`),
    );
    return { ...view, commit };
  }

  private async atIfHeld(commit: string, other?: View, prefix?: string): Promise<View | undefined> {
    const isHeld = commit === this.facts.head || (await this.git.commitOf(commit)) !== undefined;
    return isHeld ? this.at(commit, other, prefix) : undefined;
  }

  private async viewOf(
    entries: readonly Entry[],
    fileAt: FileAt,
    viewInside: (inner: Checkout, entry: Entry, path: string) => Promise<View | undefined>,
  ): Promise<View & { regular: Map<string, FileWithId> }> {
    const regular = new Map<string, FileWithId>();
    const links = new Set<string>();
    const absent = new Map<string, string>();
    const submodules = new Set<string>();
    for (const entry of entries) {
      const path = pathOf(entry.raw);
      if (entry.kind === 'file') regular.set(path, fileAt(entry, path));
      if (entry.kind === 'link') links.add(path);
      if (entry.kind !== 'submodule') continue;

      const submodule = await this.submoduleAt(path);
      const inner = submodule && (await viewInside(submodule, entry, path));
      submodules.add(path);
      if (!inner) absent.set(path, entry.id);
      for (const below of inner?.submodules ?? []) submodules.add(`${path}/${below}`);
      for (const [below, file] of inner?.regular ?? []) regular.set(`${path}/${below}`, file);
      for (const below of inner?.links ?? []) links.add(`${path}/${below}`);
      for (const [below, id] of inner?.absent ?? []) absent.set(`${path}/${below}`, id);
    }
    return { regular, links, absent, submodules };
  }

  private submoduleAt(path: string): Promise<Checkout | undefined> {
    const open = async (folder: string): Promise<Checkout | undefined> => {
      // A link may have taken its place.
      if (!existsSync(join(folder, '.git')) || realpathSync(folder) !== folder) return undefined;
      const inner = await Checkout.open(folder, this.tools);
      return inner?.facts.isTop ? inner : undefined;
    };
    const submodule = this.submodules.get(path) ?? open(join(this.git.folder, path));
    this.submodules.set(path, submodule);
    return submodule;
  }

  private contentOf(entry: Entry): Buffer | undefined {
    const content = this.contents.get(entry.id) ?? this.fromDisk(entry);
    this.contents.set(entry.id, content);
    return content;
  }

  /** That saves starting git. The id proves that it is the blob, whatever Git's settings and attributes are. */
  private fromDisk({ raw, id }: Entry): Buffer | undefined {
    const content = smallFileAt(onDisk(this.git.folder, raw));
    if (!content || blobIdOf(content, this.facts.algorithm) === id) return content;
    const converted = withLineFeeds(content);
    return blobIdOf(converted, this.facts.algorithm) === id ? converted : undefined;
  }
}

/** Git's view of a folder. One that lies outside Git, or that Git ignores as a whole, is read as it is. */
export async function readFolder(
  folder: string,
  tools: Tools,
): Promise<{ clone?: Checkout; view?: View; files: Files }> {
  const clone = await Checkout.open(folder, tools);
  const view = await clone?.current();
  const isInGit = view !== undefined && (view.regular.size > 0 || clone?.facts.isTop === true);
  return isInGit ? { clone, view, files: view } : { clone, files: folderFiles(folder) };
}

/** Both are absent for a link or a submodule. */
export interface Edit {
  readonly before: FileWithId | undefined;
  readonly after: FileWithId | undefined;
}

/** By path. */
export function editsBetween(old: View, fresh: View): Map<string, Edit> {
  const paths = [...differingPaths(old, fresh)];
  return new Map(paths.map((path) => [path, { before: old.regular.get(path), after: fresh.regular.get(path) }]));
}

/** The paths of the files, links and absent submodules that one view lacks, or has with other content. */
function differingPaths(one: View, other: View): Set<string> {
  const paths = new Set<string>();
  for (const [own, rest] of [
    [one, other],
    [other, one],
  ] as const) {
    for (const [path, file] of own.regular) {
      const twin = rest.regular.get(path);
      if (!twin || twin.id !== file.id) paths.add(path);
    }
    for (const path of own.links) if (!rest.links.has(path)) paths.add(path);
    for (const [path, id] of own.absent) if (rest.absent.get(path) !== id) paths.add(path);
  }
  return paths;
}

function blobsOf(git: Git, entries: readonly Entry[]): Blobs {
  const ids = entries.filter(({ kind }) => kind === 'file').map(({ id }) => id);
  return new Blobs(git, ids);
}

function smallFileAt(path: Buffer): Buffer | undefined {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= MAX_DISK_BYTES ? readFileSync(path) : undefined;
  } catch {
    // As outside a sparse checkout.
    return undefined;
  }
}

function notCheckedOut(path: string): never {
  throw new CannotCheck(
    'checkout',
    `this partial clone has not fetched ${path}; add its folder with \`git sparse-checkout add\``,
  );
}

// With the base unchecked, all that it has wrong would look new.
function notFetched(path: string, id: string, commit: string): never {
  const remedy = `fetch it with \`git cat-file -e ${id}\`, or clone without --filter`;
  throw new Error(`this partial clone has not fetched ${path} of ${commit.slice(0, 12)}; ${remedy}`);
}
