import { posix } from 'node:path';
import { FetchFailed } from './failure.js';

/** What was fetched, by clean paths from its root. */
export interface Content {
  readonly files: ReadonlyMap<string, Buffer>;
  readonly links: ReadonlySet<string>;
  readonly commit?: string;
}

/** Content is held in memory. */
export const MAX_CONTENT_MIB = 256;

/** Files are later written out for the tools, and a server can send paths that no folder could have. */
export function checkContent(content: Content): Content {
  let size = 0;
  for (const [path, bytes] of content.files) {
    if (/(?:^|\/)\.{0,2}(?:\/|$)/.test(path)) throw new FetchFailed('it has a path that leads out of its folder');
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
      if (content.files.has(folder)) throw new FetchFailed(`it has ${folder} both as a file and as a folder`);
    }
    size += bytes.length;
  }
  if (size > MAX_CONTENT_MIB * 2 ** 20) throw new FetchFailed(`its files take over ${MAX_CONTENT_MIB} MiB`);
  return content;
}

export function packContent({ files, links }: Content): Buffer {
  const sizes = [...files].map(([path, bytes]) => [path, bytes.length]);
  const index = `${JSON.stringify({ sizes, links: [...links] })}\n`;
  return Buffer.concat([Buffer.from(index), ...files.values()]);
}

export function unpackContent(packed: Buffer): Content {
  let at = packed.indexOf('\n') + 1;
  const { sizes, links } = JSON.parse(packed.toString('utf8', 0, at)) as { sizes: [string, number][]; links: string[] };
  const files = new Map<string, Buffer>();
  for (const [path, size] of sizes) {
    files.set(path, packed.subarray(at, at + size));
    at += size;
  }
  return { files, links: new Set(links) };
}
