import { backoff } from '../kube/backoff.js';

const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = 10_000;
// When many keys fail at once, as in an outage of the webhook, their retries stay under 50 a second.
const MS_PER_FAILING_KEY = 20;

export interface WorkQueueOptions {
  readonly concurrency: number;
  readonly signal: AbortSignal;
  /** `isSpare` when the key has its turn by `addWhenIdle`. */
  readonly work: (key: string, isSpare: boolean) => Promise<void>;
  readonly onError: (key: string, error: unknown) => void;
  /** No key waits or runs; some may be due later. */
  readonly onIdle?: () => void;
}

/** A key waits once however often it is added, never runs twice at a time, and is tried again when its work throws. */
export class WorkQueue {
  private readonly waiting = new Set<string>();
  private readonly running = new Set<string>();
  private readonly whenIdle = new Set<string>();
  private readonly addedWhileRunning = new Set<string>();
  private readonly failures = new Map<string, number>();
  private readonly timers = new Map<string, { due: number; timer: NodeJS.Timeout }>();
  private scheduled = false;

  constructor(private readonly options: WorkQueueOptions) {
    options.signal.addEventListener('abort', () => this.timers.forEach(({ timer }) => clearTimeout(timer)));
  }

  /** Keys that wait for their turn or for a retry. */
  get depth(): number {
    return this.waiting.size + this.failures.size;
  }

  add(key: string): void {
    if (this.running.has(key)) this.addedWhileRunning.add(key);
    else this.waiting.add(key);
    this.schedule();
  }

  /** Of two such calls for one key, the earlier time counts. */
  addAfter(key: string, delayMs: number): void {
    const due = performance.now() + delayMs;
    const pending = this.timers.get(key);
    if (this.options.signal.aborted || (pending && pending.due <= due)) return;
    clearTimeout(pending?.timer);
    const timer = setTimeout(() => {
      this.timers.delete(key);
      this.add(key);
    }, delayMs);
    this.timers.set(key, { due, timer });
  }

  /** Such keys run one at a time, and only while no other waits or runs. */
  addWhenIdle(key: string): void {
    this.whenIdle.add(key);
    this.schedule();
  }

  // Through the event loop, so that a long queue of work without I/O leaves room for reviews.
  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      for (const key of this.waiting) {
        if (this.running.size >= this.options.concurrency || this.options.signal.aborted) return;
        void this.run(key);
      }
      if (this.running.size > 0 || this.options.signal.aborted) return;
      this.options.onIdle?.();
      const [spare] = this.whenIdle;
      if (spare !== undefined) void this.run(spare, true);
    });
  }

  private async run(key: string, isSpare = false): Promise<void> {
    this.waiting.delete(key);
    this.whenIdle.delete(key);
    this.running.add(key);
    try {
      await this.options.work(key, isSpare);
      // Work that was put off has not succeeded, so its back-off stands.
      if (!this.whenIdle.has(key)) this.failures.delete(key);
    } catch (error) {
      const failure = this.failures.get(key) ?? 0;
      this.failures.set(key, failure + 1);
      this.options.onError(key, error);
      const maxMs = Math.max(MAX_RETRY_MS, this.failures.size * MS_PER_FAILING_KEY);
      this.addAfter(key, backoff(failure, { firstMs: FIRST_RETRY_MS, maxMs }));
    }
    this.running.delete(key);
    if (this.addedWhileRunning.delete(key)) this.waiting.add(key);
    this.schedule();
  }
}
