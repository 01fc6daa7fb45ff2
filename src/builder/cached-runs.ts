import type { ResultCache } from './cache.js';
import { CannotCheck } from './stop.js';

/** What a tool made of its inputs. Exactly one is set. */
export interface Printed {
  readonly output?: string;
  /** Without the temporary folder's name and Go's addresses, so that two runs can be compared. */
  readonly error?: string;
}

/** Runs a tool once for the same inputs. */
export class CachedRuns {
  /** A limit depends on the machine, so it is not cached; but one run need not wait for it twice. */
  private readonly stopped = new Map<string, CannotCheck>();

  constructor(private readonly cache: ResultCache) {}

  /** `key` is a digest of all that decides the result. */
  async resultOf(key: Buffer, run: () => Promise<Printed>): Promise<Printed> {
    const cached = this.cache.get(key);
    if (cached) return JSON.parse(cached) as Printed;
    const earlier = this.stopped.get(key.toString('hex'));
    if (earlier) throw earlier;
    try {
      const printed = await run();
      this.cache.set(key, JSON.stringify(printed));
      return printed;
    } catch (error) {
      if (error instanceof CannotCheck) this.stopped.set(key.toString('hex'), error);
      throw error;
    }
  }
}
