import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const children = new Set();
process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));

export function scratchDir() {
  const path = mkdtempSync(join(tmpdir(), 'fluxgate-'));
  return { path, remove: () => rmSync(path, { recursive: true, force: true }) };
}

/** A free port below the ephemeral range, so that no outgoing connection takes it while its server restarts. */
export async function freePort() {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 22_000);
    const server = createServer().listen(port, '127.0.0.1');
    if (await once(server, 'listening').catch(() => false)) return once(server.close(), 'close').then(() => port);
  }
}

/** A long-running program, with the last megabytes of its output. */
export function startProcess(command, args, options = {}) {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  children.add(child);
  let output = '';
  const append = (text) => {
    output += text;
    if (output.length > 8e6) output = output.slice(-4e6);
  };
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', append);
  child.on('error', append);
  const exited = new Promise((resolve) => child.on('close', resolve)).finally(() => children.delete(child));
  return {
    pid: child.pid,
    exited,
    output: () => output,
    /** Resolves with the exit status. */
    stop(signal = 'SIGKILL') {
      child.kill(signal);
      return exited;
    },
    /** Like `until`, but gives up with the output when the program ends. */
    async waitFor(what, probe) {
      const found = await until(what, async () => !children.has(child) || (await probe()), 120_000).catch(() => false);
      if (!found || !children.has(child)) throw new Error(`${command} never reached: ${what}\n${output.slice(-3000)}`);
      return found;
    },
  };
}

/** Runs a program to its end. Never rejects on its exit status. */
export function run(command, args, { input = '', ...options } = {}) {
  return new Promise((resolve, reject) => {
    const child = execFile(command, args, { maxBuffer: 1e8, ...options }, (error, stdout, stderr) => {
      if (error && typeof error.code !== 'number') reject(error);
      else resolve({ status: error?.code ?? 0, stdout, stderr });
    });
    child.stdin.on('error', () => {}).end(input);
  });
}

export async function mustRun(command, args, options) {
  const { status, stdout, stderr } = await run(command, args, options);
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} exited with ${status}:\n${stderr}${stdout}`);
  return stdout;
}

/** Polls until the probe gives something truthy, and returns that. A probe that throws is tried again. */
export async function until(what, probe, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  let lastError;
  while (Date.now() < deadline) {
    try {
      const result = await probe();
      if (result) return result;
    } catch (error) {
      lastError = error;
    }
    await sleep(50);
  }
  throw new Error(`timed out waiting for ${what}`, { cause: lastError });
}

/** Repeats assertions until they hold. Unlike `expect.poll`, it works in concurrent tests. */
export async function eventually(assertions, timeoutMs) {
  await until('the assertions', async () => (await assertions(), true), timeoutMs).catch((error) =>
    Promise.reject(error.cause ?? error),
  );
}
