import { Agent } from 'node:http';
import type { Duplex } from 'node:stream';
import { dial, type Route } from './dial.js';

// Below the 60 s after which common load balancers drop an idle connection without a word.
const IDLE_MS = 30_000;

/** Kept-alive sockets on one route, with one client certificate. */
export class Pool extends Agent {
  /** Node refuses a request whose protocol is not its agent's. */
  readonly protocol: string;

  constructor(private readonly route: Route) {
    super({ keepAlive: true, timeout: IDLE_MS });
    this.protocol = route.server.protocol;
  }

  override createConnection(_: unknown, done: (error: Error | null, socket: Duplex) => void): undefined {
    dial(this.route).then((socket) => done(null, socket), done as (error: Error) => void);
  }
}
