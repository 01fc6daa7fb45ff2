import type { ResultCache } from './cache.js';
import { onThisMachine } from './machine.js';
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

export interface ToolRun<Result> {
  /** Of all that decides the result. Undefined where that is not known. */
  readonly digest: Buffer | undefined;
  readonly run: () => Promise<Ended>;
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
        const cached = this.cache.get(key);
        const ended = cached ? (JSON.parse(cached) as Ended) : await run();
        // Read first, so that the machine's failure is never kept.
        const result = read(ended);
        if (!cached) this.cache.set(key, JSON.stringify(ended));
        return result;
      });
    } catch (error) {
      if (error instanceof CannotCheck) this.stopped.set(key.toString('hex'), error);
      throw error;
    }
  }
}
