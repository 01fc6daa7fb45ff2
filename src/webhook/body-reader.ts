import type { IncomingMessage } from 'node:http';
import { BadRequest } from './admission-review.js';
import { ByteBudget } from './byte-budget.js';

const KIB = 1024;
const MIB = 1024 * KIB;

// The API server takes 3 MiB for one object; a review holds two, and an envelope.
const MAX_BODY_BYTES = 7 * MIB;
// Nearly every review is smaller, and never waits. It is about what an open connection buffers anyway.
const SMALL_BYTES = 64 * KIB;
const MEDIUM_BYTES = MIB;

export interface BodyLimits {
  /** How long a client may take to send, not counting its wait. */
  readonly sendMs: number;
  readonly waitMs: number;
  /** How many bodies may wait. Each holds its first bytes and its connection's buffers, about 250 KiB. */
  readonly maxWaiting: number;
}

// An API server waits 30 s for a webhook at the very most.
const LIMITS: BodyLimits = { sendMs: 10_000, waitMs: 30_000, maxWaiting: 200 };

/** Bodies of one size class, so that the medium ones do not wait behind the large. */
interface Lane {
  readonly budget: ByteBudget;
  waiting: number;
}

/** Bounds the memory that bodies take. One that has to wait is left unread, and TCP holds its sender back. */
export class BodyReader {
  private readonly limits: BodyLimits;
  // A body takes several times its size once it is parsed.
  private readonly medium: Lane = { budget: new ByteBudget(8 * MEDIUM_BYTES), waiting: 0 };
  private readonly large: Lane = { budget: new ByteBudget(2 * MAX_BODY_BYTES), waiting: 0 };

  constructor(limits: Partial<BodyLimits> = {}) {
    this.limits = { ...LIMITS, ...limits };
  }

  /** The body counts against the budget until `use` has ended, since what is parsed from it lives that long. */
  async withBody<Result>(request: IncomingMessage, use: (body: Buffer) => Promise<Result>): Promise<Result> {
    const declared = Number(request.headers['content-length'] ?? MAX_BODY_BYTES);
    if (declared > MAX_BODY_BYTES) return this.refuseOversized(request);

    // Room is asked for only when the bytes do come, so a client that stalls after its headers holds none.
    const chunks: Buffer[] = [];
    if (await this.read(request, chunks, SMALL_BYTES)) return use(join(chunks));

    const release = await this.waitForRoom(request, declared);
    try {
      if (await this.read(request, chunks, MAX_BODY_BYTES)) return await use(join(chunks));
    } finally {
      release();
    }
    chunks.length = 0;
    return this.refuseOversized(request);
  }

  /** The rest is read and dropped: a client that is still sending would miss an early answer. */
  private async refuseOversized(request: IncomingMessage): Promise<never> {
    await this.read(request, undefined, Infinity);
    throw new BadRequest('the body is over 7 MiB', 413);
  }

  /** True at the body's end. False, with the request paused, as soon as `chunks` hold more than `upTo` bytes. */
  private read(request: IncomingMessage, chunks: Buffer[] | undefined, upTo: number): Promise<boolean> {
    // A request can end or break off between two reads, when nothing listens.
    if (request.readableEnded) return Promise.resolve(true);
    if (request.destroyed) return Promise.reject(cutShort());

    return new Promise((resolve, reject) => {
      let size = chunks?.reduce((sum, chunk) => sum + chunk.length, 0) ?? 0;
      const finish = (result: boolean | BadRequest): void => {
        clearTimeout(timer);
        request.off('data', onData).off('end', onEnd).off('close', onClose);
        if (result instanceof BadRequest) reject(result);
        else resolve(result);
      };
      const onData = (chunk: Buffer): void => {
        chunks?.push(chunk);
        size += chunk.length;
        if (size <= upTo) return;
        request.pause();
        finish(false);
      };
      const onEnd = (): void => finish(true);
      const onClose = (): void => finish(cutShort());
      const { sendMs } = this.limits;
      const timer = setTimeout(() => finish(new BadRequest(`the body took over ${sendMs} ms to arrive`, 408)), sendMs);
      request.on('data', onData).on('end', onEnd).on('close', onClose).resume();
    });
  }

  /** Resolves with the function that gives the room back. */
  private async waitForRoom(request: IncomingMessage, bytes: number): Promise<() => void> {
    const lane = bytes <= MEDIUM_BYTES ? this.medium : this.large;
    if (lane.waiting >= this.limits.maxWaiting) throw busy();

    let release = (): void => undefined;
    let timer: NodeJS.Timeout | undefined;
    lane.waiting += 1;
    try {
      await new Promise<void>((resolve, reject) => {
        timer = setTimeout(() => reject(busy()), this.limits.waitMs);
        request.once('close', () => (request.readableEnded ? undefined : reject(cutShort())));
        release = lane.budget.reserve(bytes, resolve);
      });
      return release;
    } catch (error) {
      release();
      throw error;
    } finally {
      clearTimeout(timer);
      lane.waiting -= 1;
    }
  }
}

/** Empties `chunks`, so that the body is held once. */
function join(chunks: Buffer[]): Buffer {
  const parts = chunks.splice(0);
  return parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
}

function cutShort(): BadRequest {
  return new BadRequest('the body was cut short');
}

function busy(): BadRequest {
  return new BadRequest('too many large reviews are in flight; try again', 429);
}
