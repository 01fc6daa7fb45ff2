import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import type { RepositoryFile } from '../model/build.js';
import { readFailure } from '../syntax/text.js';

/** What a source holds before Flux makes an artifact of it, by paths from its root with forward slashes. */
export interface Files {
  readonly regular: ReadonlyMap<string, RepositoryFile>;
  /** Flux drops symbolic links, so they are never followed. */
  readonly links: ReadonlySet<string>;
  /** Those that are there even if nothing lies below them. */
  readonly folders?: ReadonlySet<string>;
  /** Their paths, whether or not their files are among the others. */
  readonly submodules?: ReadonlySet<string>;
  /** The commit, where they come from Git. For the work tree, that of HEAD. */
  readonly commit?: string;
  /** For a local folder of a source: they are an earlier commit's, and differ from today's. */
  readonly isOutdated?: boolean;
}

/** Files with the same id have the same content. In Git it is the blob's, and so is known without reading. */
export type FileWithId = RepositoryFile & { readonly id: string };

/** A path as the system and Git have it: one character a byte, since it need not be UTF-8. */
export type RawPath = string;

const NOT_ASCII = /[\x80-\xff]/g;

/** A name that is not UTF-8 gets `%E9` for such a byte, so that two of them stay apart. */
export function pathOf(raw: RawPath): string {
  if (raw.search(NOT_ASCII) < 0) return raw;
  const nameOf = (name: RawPath): string => {
    const bytes = Buffer.from(name, 'latin1');
    if (isUtf8(bytes)) return bytes.toString();
    return name.replace(NOT_ASCII, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  };
  return raw.split('/').map(nameOf).join('/');
}

export function onDisk(root: string, raw: RawPath): Buffer {
  return Buffer.concat([Buffer.from(root + sep), Buffer.from(raw, 'latin1')]);
}

/** How the user would write a path. */
export function shownPath(path: string): string {
  const fromHere = relative('.', path);
  return fromHere.startsWith('..') ? path : fromHere || '.';
}

/** `shownPath` for the many files below a real folder, at a fraction of its cost. */
export function shownBelow(root: string): (path: string) => string {
  const here = join(process.cwd(), sep);
  const start = join(root, sep);
  return (path) => {
    const whole = start + (sep === '/' ? path : path.replaceAll('/', sep));
    return whole.startsWith(here) ? whole.slice(here.length) : whole;
  };
}

/** The id that Git gives this content. */
export function blobIdOf(content: Buffer, algorithm = 'sha1'): string {
  return createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest('hex');
}

/** A file whose id is worked out when it is first asked for. */
export function fileOf(
  place: Pick<RepositoryFile, 'path' | 'fetchedFrom'>,
  read: () => Buffer,
  algorithm?: string,
): FileWithId {
  let id: string | undefined;
  return {
    ...place,
    read,
    get id() {
      return (id ??= blobIdOf(read(), algorithm));
    },
  };
}

/** The files below a folder that Git knows nothing of. */
export function folderFiles(root: string): Files {
  const regular = new Map<string, RepositoryFile>();
  const links = new Set<string>();
  const submodules = new Set<string>();
  const shown = shownBelow(root);
  const folders: RawPath[] = [''];
  for (const folder of folders) {
    const entries = reading(shown(pathOf(folder)) || '.', () =>
      readdirSync(onDisk(root, folder), { withFileTypes: true, encoding: 'latin1' }),
    );
    for (const entry of entries) {
      const raw = folder + entry.name;
      const path = pathOf(raw);
      const read = (): Buffer => reading(shown(path), () => readFileSync(onDisk(root, raw)));
      if (entry.name === '.git' && folder) submodules.add(pathOf(folder.slice(0, -1)));
      if (entry.name === '.git') continue;
      if (entry.isDirectory()) folders.push(`${raw}/`);
      else if (entry.isSymbolicLink()) links.add(path);
      else if (entry.isFile()) regular.set(path, fileOf({ path: shown(path) }, read));
    }
  }
  return { regular, links, submodules };
}

/** For a tool to read. */
export function writeFiles(root: string, contents: ReadonlyMap<string, Buffer | string>): void {
  for (const [path, content] of contents) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

export function reading<Result>(shown: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new Error(`cannot read ${shown}: ${readFailure(error)}`, { cause: error });
  }
}
