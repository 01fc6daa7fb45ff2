import { type BigIntStats, lstatSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { fileOf, type FileWithId, onDisk, pathOf, type RawPath, reading, shownBelow } from '../files.js';
import type { Entry, Git } from '../git.js';
import { CannotCheck } from '../stop.js';
import type { Blobs } from './blobs.js';
import { asStored, unknownConversion } from './conversion.js';
import type { Facts } from './facts.js';
import { attributesOf, type Listing, stampOf, stampsInIndex } from './listing.js';

/** What `git add --all` would leave in the index. */
export interface Added {
  readonly entries: readonly Entry[];
  /** The files that have no blob yet. */
  readonly edited: ReadonlyMap<string, FileWithId>;
}

/** Works that out without writing anything or running a filter. `blobs` are those of the index. */
export async function withChanges({ entries, changed }: Listing, git: Git, facts: Facts, blobs: Blobs): Promise<Added> {
  const edited = new Map<string, FileWithId>();
  if (changed.size === 0) return { entries, edited };
  const shown = shownBelow(git.folder);
  const indexed = new Map(entries.map((entry) => [entry.raw, entry]));
  const kept = entries.filter(({ raw }) => !changed.has(raw));
  const files = new Map<RawPath, BigIntStats>();
  const links = new Set<RawPath>();
  for (const listed of changed) {
    const raw = listed.replace(/\/$/, '');
    const stats = reading(shown(pathOf(raw)), () => statsOf(onDisk(git.folder, raw)));
    const before = indexed.get(raw);
    const isClone = listed.endsWith('/') || before?.kind === 'submodule';
    if (stats?.isFile()) files.set(raw, stats);
    else if (stats?.isSymbolicLink()) links.add(raw);
    else if (stats && isClone) kept.push({ raw, kind: 'submodule', id: before?.id ?? '' });
  }

  // Git has looked through a link that took a folder's place, and that may lead out of the root.
  const isReal = (raw: RawPath): boolean => links.size === 0 || !liesBelowAny(raw, links);
  const paths = [...files.keys()].filter(isReal);
  const attributes = await attributesOf(git, paths);
  let stamps: Map<RawPath, string> | undefined;
  for (const raw of paths) {
    const path = pathOf(raw);
    const before = indexed.get(raw);
    const own = attributes.get(raw) ?? {};
    const conversion = unknownConversion(own, facts);
    if (conversion) {
      // Without its filter, Git takes a file for changed that is merely as young as the index.
      const stamp = stampOf(files.get(raw) as BigIntStats);
      if (before && (stamps ??= await stampsInIndex(git)).get(raw) === stamp) kept.push(before);
      else edited.set(path, unknownFile(shown(path), conversion, stamp));
      continue;
    }
    const inIndex = (): Buffer | undefined => (before?.kind === 'file' ? blobs.read(before.id) : undefined);
    const read = (): Buffer => {
      const content = reading(shown(path), () => readFileSync(onDisk(git.folder, raw)));
      return asStored(content, own, facts, inIndex);
    };
    edited.set(path, fileOf({ path: shown(path) }, read, facts.algorithm));
  }
  for (const raw of links) kept.push({ raw, kind: 'link', id: '' });
  return { entries: kept.filter(({ raw }) => isReal(raw)), edited };
}

function statsOf(path: Buffer): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true });
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

function liesBelowAny(path: string, folders: ReadonlySet<string>): boolean {
  const parent = posix.dirname(path);
  return parent !== '.' && (folders.has(parent) || liesBelowAny(parent, folders));
}

function unknownFile(path: string, conversion: string, stamp: string): FileWithId {
  return {
    path,
    id: `unknown ${path} ${stamp}`,
    read() {
      throw new CannotCheck(
        'checkout',
        `${path} has changed on disk, and Git stores it through ${conversion}; \`git add\` it`,
      );
    },
  };
}
