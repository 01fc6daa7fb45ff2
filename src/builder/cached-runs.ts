import type { ResultCache } from './cache.js';
import { noteFailure, onThisMachine } from './machine.js';
import { CannotCheck } from './stop.js';
import type { Tools } from './tools.js';

/** How a run ended, without the name of its temporary folder. */
export interface Ended {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Printed {
  readonly type: 'printed';
  readonly output: string;
}

export interface ToolRun<Result, Ending = Promise<Ended>> {
  /** Of all that decides the result. Undefined where that is not known. */
  readonly digest: Buffer | undefined;
  readonly run: () => Ending;
  /** The tool's adapter. Throws MachineFailed. */
  readonly read: (ended: Ended) => Result;
}

// Part of each key. Change it with `Ended`, so that no entry of another release is misread.
const FORMAT = Buffer.from('ended');

/** Runs a tool once for the same inputs. It keeps the tool's own words, so a better adapter needs no new run. */
export class CachedRuns {
  /** The machine's failure is not cached; but one run need not wait for it twice. */
  private readonly stopped = new Map<string, CannotCheck>();

  constructor(
    private readonly tool: string,
    private readonly tools: Tools,
    private readonly cache: ResultCache,
  ) {}

  /** Rejects with CannotCheck where the machine fails. */
  async resultOf<Result>({ digest, run, read }: ToolRun<Result>): Promise<Result> {
    if (!digest) return onThisMachine(this.tools, this.tool, async () => read(await run()));
    const key = Buffer.concat([FORMAT, digest]);
    const earlier = this.stopped.get(key.toString('hex'));
    if (earlier) throw earlier;
    try {
      return await onThisMachine(this.tools, this.tool, async () => {
        const cached = this.cached(key);
        return cached ? read(cached) : this.keep(key, await run(), read);
      });
    } catch (error) {
      if (error instanceof CannotCheck) this.stopped.set(key.toString('hex'), error);
      throw error;
    }
  }

  /** The same for a run that blocks. Undefined where the machine fails. */
  resultNow<Result>({ digest, run, read }: ToolRun<Result, Ended> & { digest: Buffer }): Result | undefined {
    const key = Buffer.concat([FORMAT, digest]);
    try {
      const cached = this.cached(key);
      return cached ? read(cached) : this.keep(key, run(), read);
    } catch (error) {
      noteFailure(this.tools, this.tool, error);
      return undefined;
    }
  }

  private cached(key: Buffer): Ended | undefined {
    const cached = this.cache.get(key);
    return cached ? (JSON.parse(cached) as Ended) : undefined;
  }

  private keep<Result>(key: Buffer, ended: Ended, read: (ended: Ended) => Result): Result {
    // Read first, so that the machine's failure is never kept.
    const result = read(ended);
    this.cache.set(key, JSON.stringify(ended));
    return result;
  }
}
