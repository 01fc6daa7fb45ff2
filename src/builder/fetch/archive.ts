import { posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import { checkContent, type Content, MAX_CONTENT_MIB } from './content.js';
import { FetchFailed } from './failure.js';

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
// Flux makes an empty file of a hard link.
const FILE_TYPES = ['File', 'OldFile', 'ContiguousFile', 'Link'];

/** The files of a .tar.gz, unpacked in memory. */
export async function unpackArchive(archive: Buffer): Promise<Content> {
  const files = new Map<string, Buffer>();
  const links = new Set<string>();
  const folders: string[] = [];
  for (const { entry, chunks } of await entriesOf(decompress(archive))) {
    // The names that Flux refuses.
    if (/^\/|\\|\.\.\//.test(entry.path)) throw new FetchFailed('it has a path that leads out of its folder');
    const path = posix.normalize(entry.path);
    if (entry.type === 'SymbolicLink') links.add(path);
    else if (entry.type === 'Directory') folders.push(path.replace(/\/$/, ''));
    else if (FILE_TYPES.includes(entry.type)) files.set(path, Buffer.concat(chunks));
  }
  return checkContent({ files, links, folders: folders.filter((path) => path !== '.') });
}

function decompress(archive: Buffer): Buffer {
  try {
    return gunzipSync(archive, { maxOutputLength: MAX_CONTENT_MIB * 2 ** 20 });
  } catch (error) {
    const isTooLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
    throw new FetchFailed(isTooLarge ? `its files take over ${MAX_CONTENT_MIB} MiB` : 'it is no .tar.gz archive');
  }
}

function entriesOf(tar: Buffer): Promise<{ entry: ReadEntry; chunks: Buffer[] }[]> {
  // The parser would decompress it once more, and without a limit.
  if (tar.subarray(0, 2).equals(GZIP_MAGIC)) throw new FetchFailed('it is no .tar.gz archive');
  return new Promise((resolve, reject) => {
    const entries: { entry: ReadEntry; chunks: Buffer[] }[] = [];
    const parser = new Parser({ strict: true, brotli: false, zstd: false });
    parser.on('entry', (entry: ReadEntry) => {
      const chunks: Buffer[] = [];
      entries.push({ entry, chunks });
      entry.on('data', (chunk) => chunks.push(chunk));
    });
    parser.on('error', () => reject(new FetchFailed('its archive is damaged')));
    parser.on('end', () => resolve(entries));
    parser.end(tar);
  });
}
