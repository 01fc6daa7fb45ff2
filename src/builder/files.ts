import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { RepositoryFile } from '../model/build.js';
import { readFailure } from '../syntax/text.js';

/** What a source holds before Flux makes an artifact of it, by paths from its root with forward slashes. */
export interface Files {
  readonly regular: ReadonlyMap<string, RepositoryFile>;
  /** Flux drops symbolic links, so they are never followed. */
  readonly links: ReadonlySet<string>;
  /** The commit, where they come from Git. For the work tree, that of HEAD. */
  readonly commit?: string;
}

/** How the user would write a path. */
export function shownPath(path: string): string {
  const fromHere = relative('.', path);
  return fromHere.startsWith('..') ? path : fromHere || '.';
}

/** The files below a folder. `leftOut` has paths that are not in Git, those of folders with a final slash. */
export function folderFiles(root: string, leftOut: ReadonlySet<string> = new Set()): Files {
  const regular = new Map<string, RepositoryFile>();
  const links = new Set<string>();
  const folders = [''];
  for (const folder of folders) {
    for (const entry of reading(join(root, folder), (at) => readdirSync(at, { withFileTypes: true }))) {
      const path = folder + entry.name + (entry.isDirectory() ? '/' : '');
      if (entry.name === '.git' || leftOut.has(path)) continue;
      if (entry.isDirectory()) folders.push(path);
      else if (entry.isSymbolicLink()) links.add(path);
      else if (entry.isFile()) regular.set(path, diskFile(join(root, path)));
    }
  }
  return { regular, links };
}

export function haveSameContent(one: Files, other: Files): boolean {
  if (one.regular.size !== other.regular.size) return false;
  return [...one.regular].every(([path, file]) => other.regular.get(path)?.read().equals(file.read()));
}

/** For a tool to read. */
export function writeFiles(root: string, contents: ReadonlyMap<string, Buffer | string>): void {
  for (const [path, content] of contents) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

function diskFile(path: string): RepositoryFile {
  return { path: shownPath(path), read: () => reading(path, (at) => readFileSync(at)) };
}

function reading<Result>(path: string, read: (path: string) => Result): Result {
  try {
    return read(path);
  } catch (error) {
    throw new Error(`cannot read ${shownPath(path)}: ${readFailure(error)}`, { cause: error });
  }
}
