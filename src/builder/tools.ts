import { type ChildProcess, spawn } from 'node:child_process';
import { accessSync, constants, mkdtempSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import pLimit from 'p-limit';

const MAX_MEMORY_MIB = 2048;
const MAX_OUTPUT_MIB = 64;
const SIGNAL_STATUS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

/** For a program written in Go. Its collector takes a quarter of a short run's time, so it starts only when memory gets short. */
export const LAZY_COLLECTOR = { GOGC: 'off', GOMEMLIMIT: '512MiB' };

export interface ToolResult {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly maxOutputMib?: number;
}

/** A run that was stopped at a limit, and so says nothing about the repository. */
export class LimitReached extends Error {}

/** A relative folder on PATH could lead into the repository under review, so it is passed over. */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return folders.map((folder) => join(folder, file)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Runs other programs within limits. Whichever way fluxgate ends, none is left, and neither is their scratch folder. */
export class Tools {
  /** Runs as many tasks at a time as there are cores. */
  readonly inTurn = pLimit(availableParallelism());
  private readonly scratch = mkdtempSync(join(tmpdir(), 'fluxgate-build-'));
  /** For a tool that must find no settings. */
  readonly emptyFolder = this.newFolder();
  private readonly running = new Set<ChildProcess>();
  private readonly onSignal = (signal: keyof typeof SIGNAL_STATUS): never => process.exit(SIGNAL_STATUS[signal]);

  constructor(private readonly timeoutMs: number) {
    process.on('exit', this.close);
    for (const signal of Object.keys(SIGNAL_STATUS)) process.on(signal, this.onSignal);
  }

  readonly close = (): void => {
    process.off('exit', this.close);
    for (const signal of Object.keys(SIGNAL_STATUS)) process.off(signal, this.onSignal);
    for (const child of this.running) kill(child);
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  };

  newFolder(): string {
    return mkdtempSync(join(this.scratch, 'run-'));
  }

  /** Rejects with LimitReached, but never for an exit status. */
  run(program: string, args: readonly string[], options: RunOptions = {}): Promise<ToolResult> {
    const { cwd = this.scratch, input = '', maxOutputMib = MAX_OUTPUT_MIB } = options;
    const env = { ...process.env, TMPDIR: this.scratch, ...options.env };
    const [command = '', ...rest] = withMemoryLimit(program, args);
    // In a process group of its own, so that what it starts is stopped with it.
    const child = spawn(command, rest, { cwd, env, detached: process.platform !== 'win32' });
    this.running.add(child);

    return new Promise<ToolResult>((resolve, reject) => {
      const stop = (limit: string): void => {
        kill(child);
        reject(new LimitReached(limit));
      };
      const timer = setTimeout(
        () => stop(`ran for over ${this.timeoutMs / 1000} s; raise --tool-timeout`),
        this.timeoutMs,
      );
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      let room = maxOutputMib * 2 ** 20;
      const collectInto = (chunks: Buffer[]) => (chunk: Buffer) => {
        room -= chunk.length;
        if (room >= 0) chunks.push(chunk);
        else stop(`printed over ${maxOutputMib} MiB`);
      };
      child.stdout.on('data', collectInto(stdout));
      child.stderr.on('data', collectInto(stderr));
      // It may end without reading its input.
      child.stdin.on('error', () => undefined).end(input);
      child.on('error', reject);
      child.on('close', (status) => {
        clearTimeout(timer);
        const errors = Buffer.concat(stderr).toString();
        if (/^(?:fatal error|runtime):.*(?:out of memory|cannot allocate)/m.test(errors))
          stop(`took over ${MAX_MEMORY_MIB} MiB`);
        else if (status === null) stop('was killed');
        else resolve({ status, stdout: Buffer.concat(stdout), stderr: errors });
      });
    }).finally(() => this.running.delete(child));
  }
}

// Node cannot set a child's limits, but a shell can before it becomes the program. `-v` would count what Go only reserves.
function withMemoryLimit(program: string, args: readonly string[]): string[] {
  if (process.platform !== 'linux') return [program, ...args];
  return ['/bin/sh', '-c', `ulimit -d ${MAX_MEMORY_MIB * 1024} 2>/dev/null; exec "$0" "$@"`, program, ...args];
}

function kill(child: ChildProcess): void {
  try {
    if (child.pid !== undefined && process.platform !== 'win32') process.kill(-child.pid, 'SIGKILL');
    else child.kill('SIGKILL');
  } catch {
    // It has ended already.
  }
}
