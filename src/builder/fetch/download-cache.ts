import { join } from 'node:path';
import { ResultCache } from '../cache.js';

const MAX_BYTES = 512 * 2 ** 20;
// A larger one would push out much else, and is fetched each time.
const MAX_ENTRY_BYTES = 128 * 2 ** 20;

/**
 * What never changes, such as a commit or a blob, under an address that includes its hash. It may hold Secrets, so
 * it is encrypted as results are: it opens only for someone who knows the address.
 */
export class DownloadCache {
  private readonly entries: ResultCache;

  constructor(cacheDir: string, maxBytes = MAX_BYTES) {
    this.entries = new ResultCache(join(cacheDir, 'downloads'), maxBytes);
  }

  get(address: string): Buffer | undefined {
    const entry = this.entries.get(Buffer.from(address));
    return entry === undefined ? undefined : Buffer.from(entry, 'base64');
  }

  set(address: string, bytes: Buffer): void {
    if (bytes.length > MAX_ENTRY_BYTES) return;
    this.entries.set(Buffer.from(address), bytes.toString('base64'));
    this.entries.trim();
  }
}
