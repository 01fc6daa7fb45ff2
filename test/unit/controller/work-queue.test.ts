import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WorkQueue } from '../../../src/controller/work-queue.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp(work) {
  const [started, stop, zero] = [[], new AbortController(), Date.now()];
  const record = (key) => (started.push(`${key}@${Math.round((Date.now() - zero) / 100) * 100}`), work());
  return { started, stop, queue: new WorkQueue({ concurrency: 2, signal: stop.signal, work: record, onError() {} }) };
}

test('a key runs once however often it waits, and again when added while it runs', async () => {
  const { queue, started } = setUp(() => new Promise((resolve) => setTimeout(resolve, 1000)));
  for (const key of ['a', 'a', 'b', 'c']) queue.add(key);
  await vi.advanceTimersByTimeAsync(500);
  queue.add('a');
  await vi.advanceTimersByTimeAsync(5000);
  expect(started).toEqual(['a@0', 'b@0', 'c@1000', 'a@1000']);
});

test('a failing key backs off up to a limit, and stops with the signal', async () => {
  const { queue, started, stop } = setUp(() => Promise.reject(new Error('no')));
  queue.add('a');
  await vi.advanceTimersByTimeAsync(35_000);
  stop.abort();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(started).toEqual([0, 200, 600, 1400, 3000, 6200, 12_600, 22_600, 32_600].map((time) => `a@${time}`));
});
