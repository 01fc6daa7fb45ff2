import { posix } from 'node:path';
import { FetchFailed } from './failure.js';

/** What was fetched, by clean paths from its root. */
export interface Content {
  readonly files: ReadonlyMap<string, Buffer>;
  readonly links: ReadonlySet<string>;
  readonly folders?: readonly string[];
  readonly submodules?: readonly string[];
  /** Files that are there, and were not read. */
  readonly tooLarge?: readonly string[];
  readonly commit?: string;
}

/** Content is held in memory. */
export const MAX_CONTENT_MIB = 256;
/** No manifest or chart file is anywhere near this. */
export const MAX_GIT_FILE_MIB = 16;

const UNCLEAN = /(?:^|\/)\.{0,2}(?:\/|$)/;

/** Files are later written out for the tools, and a server can send paths that no folder could have. */
export function checkContent(content: Content): Content {
  const { files, links, folders = [], submodules = [], tooLarge = [] } = content;
  const paths = [...files.keys(), ...links, ...folders, ...submodules, ...tooLarge];
  if (paths.some((path) => UNCLEAN.test(path))) throw new FetchFailed('it has a path that leads out of its folder');
  let size = 0;
  for (const [path, bytes] of files) {
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
      if (files.has(folder)) throw new FetchFailed(`it has ${folder} both as a file and as a folder`);
    }
    size += bytes.length;
  }
  if (size > MAX_CONTENT_MIB * 2 ** 20) throw new FetchFailed(`its files take over ${MAX_CONTENT_MIB} MiB`);
  return content;
}

type Index = Omit<Content, 'files' | 'links'> & { sizes: [string, number][]; links: string[] };

export function packContent({ files, links, ...lists }: Content): Buffer {
  const sizes = [...files].map(([path, bytes]) => [path, bytes.length]);
  const index = `${JSON.stringify({ ...lists, sizes, links: [...links] })}\n`;
  return Buffer.concat([Buffer.from(index), ...files.values()]);
}

export function unpackContent(packed: Buffer): Content {
  let at = packed.indexOf('\n') + 1;
  const { sizes, links, ...lists } = JSON.parse(packed.toString('utf8', 0, at)) as Index;
  const files = new Map<string, Buffer>();
  for (const [path, size] of sizes) {
    files.set(path, packed.subarray(at, at + size));
    at += size;
  }
  return { ...lists, files, links: new Set(links) };
}
