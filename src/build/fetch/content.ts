/** What was fetched, by clean paths from its root. */
export interface Content {
  readonly files: ReadonlyMap<string, Buffer>;
  readonly links: ReadonlySet<string>;
}

/** Content is held in memory. */
export const MAX_CONTENT_MIB = 256;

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
