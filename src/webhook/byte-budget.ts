interface Waiter {
  readonly bytes: number;
  readonly start: () => void;
}

/** Hands out a fixed number of bytes, first come first served. */
export class ByteBudget {
  private readonly waiting = new Set<Waiter>();

  constructor(private free: number) {}

  /** Calls `start` once the bytes are free. The function returned gives them back, or gives up the wait. */
  reserve(bytes: number, start: () => void): () => void {
    const waiter = { bytes, start };
    this.waiting.add(waiter);
    this.serve();
    return () => {
      const wasWaiting = this.waiting.delete(waiter);
      if (!wasWaiting) this.free += bytes;
      this.serve();
    };
  }

  private serve(): void {
    for (const waiter of this.waiting) {
      if (waiter.bytes > this.free) return;
      this.waiting.delete(waiter);
      this.free -= waiter.bytes;
      waiter.start();
    }
  }
}
