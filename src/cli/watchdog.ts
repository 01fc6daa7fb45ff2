import { getHeapStatistics } from 'node:v8';
import { Worker } from 'node:worker_threads';

// The last resort against input that no stated limit catches. Busy JavaScript runs no timer, so another thread watches.

const BEAT_MS = 200;
// Loading modules alone takes a good part of this, so a shorter limit would end sound runs.
const LEAST_LIMIT_MS = 2000;
// V8's limit includes the room for young objects, 192 MiB on Node 24, so it gives up well below that.
const HEAP_SHARE = 2 / 3;

// It counts CPU time, so that a loaded machine, a suspended process or a full pipe ends no run. The inspector is the
// one way into a busy thread; in-process it opens no port. `process.exit` then cleans up as after any other run.
// It is a text, since a thread that loads a module takes longer to start.
const WATCHER = `
const { beats, beatMs, limitMs, maxBytes, tooLong, tooLarge } = require('node:worker_threads').workerData;
const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
let lastBeat, since;
const timer = setInterval(() => {
  const beat = Atomics.load(beats, 0);
  if (beat !== lastBeat) [lastBeat, since] = [beat, cpuMs()];
  else if (cpuMs() - since > limitMs) end(tooLong);
  else if (process.memoryUsage.rss() > maxBytes) end(tooLarge);
}, beatMs);

function end(line) {
  clearInterval(timer);
  require('node:fs').writeSync(2, line);
  setTimeout(() => process.kill(process.pid, 'SIGKILL'), 10000);
  // Without stderr, Node cannot add that it waits for a debugger.
  const expression = 'process.once("exit", () => require("node:fs").closeSync(2)); process.exit(2)';
  const session = new (require('node:inspector').Session)();
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression, includeCommandLineAPI: true });
}`;

/** Ends the process with exit 2 if, during `work`, its own JavaScript stays busy for too long or fills the heap. */
export async function watched<Result>(toolTimeoutMs: number, work: () => Promise<Result>): Promise<Result> {
  const limitMs = Math.max(toolTimeoutMs, LEAST_LIMIT_MS);
  const maxBytes = getHeapStatistics().heap_size_limit * HEAP_SHARE;
  const beats = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const start = `${process.stderr.isTTY ? '\n' : ''}fluxgate: one step of its own work on this repository took over`;
  const tooLong = `${start} ${limitMs / 1000} s; raise --tool-timeout\n`;
  const tooLarge = `${start} ${Math.round(maxBytes / 2 ** 20)} MiB; raise Node's --max-old-space-size\n`;

  const workerData = { beats, beatMs: BEAT_MS, limitMs, maxBytes, tooLong, tooLarge };
  const watcher = new Worker(WATCHER, { eval: true, execArgv: [], env: {}, workerData });
  // A machine that has no thread to spare can still do the work.
  watcher.on('error', () => undefined).unref();
  const heart = setInterval(() => Atomics.add(beats, 0, 1), BEAT_MS / 2).unref();
  try {
    return await work();
  } finally {
    clearInterval(heart);
    void watcher.terminate();
  }
}
