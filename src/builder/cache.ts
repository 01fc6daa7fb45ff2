import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readFailure } from '../syntax/text.js';

const MAX_BYTES = 256 * 2 ** 20;
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function defaultCacheDir(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fluxgate');
}

/**
 * Results of tool runs, by the content of their inputs. A result may hold Secrets, so it is encrypted with a key made
 * from those inputs: only someone who has them can read it. That also tells a damaged entry, which counts as absent.
 */
export class ResultCache {
  private readonly folder: string;
  private hasGrown = false;

  constructor(
    cacheDir: string,
    private readonly maxBytes = MAX_BYTES,
  ) {
    this.folder = join(cacheDir, 'results');
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw new Error(`cannot use the cache in ${cacheDir}: ${readFailure(error)}; pass --cache-dir`, { cause: error });
    }
  }

  get(inputs: Buffer): string | undefined {
    const path = this.pathOf(inputs);
    try {
      const entry = readFileSync(path);
      const decipher = createDecipheriv(CIPHER, derive('key', inputs), entry.subarray(0, NONCE_BYTES));
      decipher.setAuthTag(entry.subarray(-TAG_BYTES));
      const result = Buffer.concat([decipher.update(entry.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      // `trim` removes the least recently used first.
      utimesSync(path, new Date(), new Date());
      return result.toString();
    } catch {
      return undefined;
    }
  }

  set(inputs: Buffer, result: string): void {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, derive('key', inputs), nonce);
    const entry = Buffer.concat([nonce, cipher.update(result), cipher.final(), cipher.getAuthTag()]);
    // Renamed into place, so that a run beside this one sees all of it or none.
    const partial = `${this.pathOf(inputs)}.${nonce.toString('hex')}`;
    try {
      writeFileSync(partial, entry);
      renameSync(partial, this.pathOf(inputs));
      this.hasGrown = true;
    } catch {
      // A full or read-only cache costs the next run time, and nothing else.
    }
  }

  trim(): void {
    if (!this.hasGrown) return;
    const entries = readdirSync(this.folder).flatMap((name) => {
      const path = join(this.folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats ? { path, size: stats.size, used: stats.mtimeMs } : [];
    });
    let room = this.maxBytes;
    for (const { path, size } of entries.sort((one, other) => other.used - one.used)) {
      room -= size;
      if (room < 0) rmSync(path, { force: true });
    }
  }

  private pathOf(inputs: Buffer): string {
    return join(this.folder, derive('name', inputs).toString('hex'));
  }
}

function derive(purpose: 'name' | 'key', inputs: Buffer): Buffer {
  return createHash('sha256').update(purpose).update(inputs).digest();
}
