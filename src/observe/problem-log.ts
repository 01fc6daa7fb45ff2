import type { Logger } from 'pino';

/** For a task that repeats: logs a problem when it starts, changes or ends, and not at every try. */
export class ProblemLog {
  private last?: string;

  constructor(
    private readonly log: Logger,
    private readonly task: string,
  ) {}

  failed(error: unknown): void {
    const reason = error instanceof Error ? error.message : String(error);
    if (reason !== this.last) this.log.warn({ reason }, `${this.task} failed; trying again`);
    this.last = reason;
  }

  succeeded(): void {
    if (this.last !== undefined) this.log.info(`${this.task} works again`);
    this.last = undefined;
  }
}
