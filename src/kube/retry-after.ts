import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

// As in client-go.
const MAX_RETRIES = 10;
// Node fires a longer timer at once.
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Sends again for as long as the server asks for that and the signal allows. Resolves with the last answer. */
export async function withRetries<Answer extends { readonly response: IncomingMessage }>(
  send: () => Promise<Answer>,
  signal: AbortSignal,
): Promise<Answer> {
  for (let retries = 0; ; retries += 1) {
    const answer = await send();
    const waitMs = requestedWaitMs(answer.response);
    if (waitMs === undefined || retries === MAX_RETRIES) return answer;
    await sleep(waitMs, undefined, { signal }).catch(() => undefined);
    // The server's refusal tells the caller more than a timeout would.
    if (signal.aborted) return answer;
  }
}

function requestedWaitMs({ statusCode = 0, headers }: IncomingMessage): number | undefined {
  if (statusCode !== 429 && statusCode < 500) return undefined;
  const seconds = headers['retry-after'] ?? '';
  // HTTP also allows a date, which client-go ignores.
  if (!/^\d+$/.test(seconds)) return undefined;
  return Math.min(Number(seconds) * 1000, MAX_TIMER_MS);
}
