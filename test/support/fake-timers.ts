// Stands in for `node:timers/promises`, which Vitest's fake clock does not reach.

export function setTimeout(ms, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const giveUp = () => reject(signal.reason);
    signal?.addEventListener('abort', giveUp);
    globalThis.setTimeout(() => {
      signal?.removeEventListener('abort', giveUp);
      resolve(value);
    }, ms);
  });
}

export const setImmediate = () => Promise.resolve();
