import { spawnSync } from 'node:child_process';
import { accessSync, constants, mkdtempSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { plainEnvironment, programFolders } from './environment.js';
import { MAX_MEMORY_MIB, Reaper } from './reaper.js';

export const MAX_OUTPUT_MIB = 64;

/** For a program written in Go. Its collector takes a quarter of a short run's time, so it starts only when memory gets short. */
export const LAZY_COLLECTOR = { GOGC: 'off', GOMEMLIMIT: '512MiB' };

export interface ToolResult {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

export interface RunOptions {
  readonly cwd?: string;
  /** Added to the plain environment. A tool gets nothing else of the caller's. */
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string | Buffer;
  readonly maxOutputMib?: number;
}

/** A run that was stopped at a limit, and so says nothing about the repository. */
export class LimitReached extends Error {}

export function findProgram(name: string): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return programFolders()
    .map((folder) => join(folder, file))
    .find(isProgram);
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
  /** Where the machine failed a tool, or a limit stopped it. With any of these the run ends with status 2. */
  readonly failures = new Set<string>();
  private readonly reaper = new Reaper(this.scratch);

  constructor(
    private readonly timeoutMs: number,
    /** Whether a fetch may use the logins of whoever runs fluxgate. */
    readonly usesLogins = true,
  ) {}

  close(): void {
    this.reaper.close(() => rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 }));
  }

  newFolder(): string {
    return mkdtempSync(join(this.scratch, 'run-'));
  }

  /** Blocks, so it is only for a tool that reads local files. Output past `maxBytes` is cut off, and the status is then -1. */
  runNow(program: string, args: readonly string[], options: RunOptions & { maxBytes: number }): ToolResult {
    const { cwd, input, maxBytes } = options;
    const env = { ...plainEnvironment(this.scratch), ...options.env };
    // It stays in fluxgate's process group, and ends when its pipes close.
    const ran = spawnSync(program, args, {
      cwd,
      env,
      input,
      maxBuffer: maxBytes,
      timeout: this.timeoutMs,
      killSignal: 'SIGKILL',
    });
    const error: NodeJS.ErrnoException | undefined = ran.error;
    const code = error?.code;
    if (code === 'ETIMEDOUT') throw new LimitReached(`ran for over ${this.timeoutMs / 1000} s; raise --tool-timeout`);
    if (error && code !== 'ENOBUFS' && code !== 'EPIPE') throw error;
    return { status: ran.status ?? -1, stdout: ran.stdout, stderr: ran.stderr.toString() };
  }

  /** Rejects with LimitReached, but never for an exit status. */
  run(program: string, args: readonly string[], options: RunOptions = {}): Promise<ToolResult> {
    const { cwd = this.scratch, input = '', maxOutputMib = MAX_OUTPUT_MIB } = options;
    const env = { ...plainEnvironment(this.scratch), ...options.env };

    return new Promise<ToolResult>((resolve, reject) => {
      const child = this.reaper.start(program, args, { cwd, env });
      child.on('error', reject);
      // It did not start, and may have no pipes.
      if (child.pid === undefined) return;
      let isStopped = false;
      const stop = (limit: string): void => {
        if (isStopped) return;
        isStopped = true;
        this.reaper.end(child);
        this.failures.add(`${basename(program, '.exe')} ${limit}`);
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
      child.on('close', (status) => {
        clearTimeout(timer);
        const errors = Buffer.concat(stderr).toString();
        // With status 1 the words are those of an error, which may quote a chart.
        if (status !== 1 && /^(?:fatal error|runtime):.*(?:out of memory|cannot allocate)/m.test(errors))
          stop(`took over ${MAX_MEMORY_MIB} MiB`);
        else if (status === null) stop('was killed');
        else resolve({ status, stdout: Buffer.concat(stdout), stderr: errors });
      });
    });
  }
}
