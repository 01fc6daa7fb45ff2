import { posix, relative, sep } from 'node:path';
import { type Checkout, type Edit, editsBetween, readFolder, type View } from './checkout/checkout.js';
import { type Files, folderFiles } from './files.js';
import { workTreeAround } from './git.js';
import type { Tools } from './tools.js';

/** Git's view of a folder that lies in the root's work tree, and not in the root. */
interface Outer {
  readonly clone: Checkout;
  readonly view: View;
  /** By the root's files at the same commit. */
  readonly sides: WeakMap<Files, View>;
}

/** A local folder for a source. One that is committed in the work tree changes with the repository. */
export class GivenSource {
  private constructor(
    /** As `KIND/NAMESPACE/NAME`. */
    readonly id: string,
    /** As a path from the root. */
    private readonly folder: string,
    private readonly own: Files,
    private readonly checkout: Files,
    private readonly outer: Outer | undefined,
  ) {}

  static async open(
    id: string,
    path: string,
    { root, checkout }: { root: string; checkout: Files },
    tools: Tools,
  ): Promise<GivenSource> {
    const folder = relative(root, path).split(sep).join('/');
    const isOuter = folder.split('/')[0] === '..' && workTreeAround(path) === workTreeAround(root);
    const isGit = id.startsWith('GitRepository/');
    const read = isGit || isOuter ? await readFolder(path, tools) : undefined;
    // Other sources are packed from a folder as it is, often from one that Git ignores.
    const own = read && isGit ? read.files : folderFiles(path);
    const { clone, view } = read ?? {};
    const outer = isOuter && clone && view ? { clone, view, sides: new WeakMap([[checkout, view]]) } : undefined;
    return new GivenSource(id, folder, own, checkout, outer);
  }

  /** Before `at` is asked for that side, which has the root's files at this commit. */
  async readAt(commit: string, side: Files): Promise<void> {
    this.outer?.sides.set(side, await this.outer.clone.at(commit, this.outer.view));
  }

  /** What Git ignores there is the same on every side, and so is a folder that a commit lacks, such as one that CI has fetched. */
  at(side: Files): Files {
    const tracked = this.trackedAt(side);
    if (tracked.size === 0) return side === this.checkout ? this.own : this.at(this.checkout);
    const now = this.trackedAt(this.checkout);
    const ignored = [...this.own.regular].filter(([path]) => !now.has(path));
    const isOutdated = tracked.size !== now.size || [...tracked].some(([path, file]) => now.get(path) !== file);
    return { ...this.own, regular: new Map([...ignored, ...tracked]), isOutdated };
  }

  /** Those that the root's own files do not show, by paths from the root. */
  editsSince(side: Files): Map<string, Edit> {
    const old = this.outer?.sides.get(side);
    const edits = old && this.outer ? [...editsBetween(old, this.outer.view)] : [];
    return new Map(edits.map(([path, edit]) => [posix.join(this.folder, path), edit]));
  }

  private trackedAt(side: Files): Files['regular'] {
    if (this.outer) return this.outer.sides.get(side)?.regular ?? new Map();
    const prefix = this.folder === '' ? '' : `${this.folder}/`;
    const below = [...side.regular].filter(([path]) => path.startsWith(prefix));
    return new Map(below.map(([path, file]) => [path.slice(prefix.length), file]));
  }
}
