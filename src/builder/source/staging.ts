import { posix } from 'node:path';
import type { RepositoryFile } from '../../model/build.js';
import { type Artifact, type FolderGap, isWithin } from '../artifact.js';
import type { Files } from '../files.js';
import { PastLimit } from '../../syntax/cannot-check.js';

// Sources that include each other twice over would double this at each level.
const MAX_PATHS = 200_000;

/** A folder into which Flux copies from other artifacts, and which it then packs. */
export class Staging implements Files {
  readonly regular: Map<string, RepositoryFile>;
  readonly links: ReadonlySet<string>;
  readonly folders: Set<string>;
  readonly commit: string | undefined;
  readonly gaps: FolderGap[] = [];
  private copied = 0;

  constructor(own?: Files) {
    this.regular = new Map(own?.regular);
    this.links = own?.links ?? new Set();
    this.folders = new Set(own?.folders);
    this.commit = own?.commit;
  }

  /** Whether anything lies below that path, or it was made as a folder. */
  hasFolder(path: string): boolean {
    const paths = [...this.regular.keys(), ...this.links, ...this.folders];
    return path === '.' || this.folders.has(path) || paths.some((one) => one.startsWith(`${path}/`));
  }

  /**
   * A file, or a folder with all that `isTaken` below it. What is unknown of it stays unknown. Returns the path that
   * would have to be both a file and a folder, if there is one.
   */
  copy(
    artifact: Artifact,
    from: string,
    to: string,
    isTaken: (path: string) => boolean = () => true,
  ): string | undefined {
    for (let above = posix.dirname(to); above !== '.'; above = posix.dirname(above)) {
      if (this.regular.has(above)) return above;
    }

    const placeOf = (path: string): string => posix.join(to, posix.relative(from, path));
    for (const { folder, ...gap } of artifact.gaps) {
      if (isWithin(from, folder)) this.gaps.push({ ...gap, folder: to });
      else if (isWithin(folder, from)) this.gaps.push({ ...gap, folder: placeOf(folder) });
    }

    const paths = [from];
    // It also visits the entries that it adds.
    for (const path of paths) {
      if (++this.copied > MAX_PATHS) throw new PastLimit(`its source is put together from over ${MAX_PATHS} files`);
      const file = artifact.files.get(path);
      const place = placeOf(path);
      if (file ? this.folders.has(place) : this.regular.has(place)) return place;
      if (file) this.regular.set(place, file);
      else if (artifact.isFolder(path)) this.folders.add(place);
      for (const name of artifact.list(path)) if (isTaken(posix.join(path, name))) paths.push(posix.join(path, name));
    }
    return undefined;
  }
}
