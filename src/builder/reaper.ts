import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';

export const MAX_MEMORY_MIB = 2048;

// It reads `+ PID` and `- PID` until the pipe closes. The tools are halted first, so that none writes into the folder
// while that is removed. A signal to fluxgate's whole tree of processes must not end it early.
const REAP = `
trap '' HUP INT QUIT TERM
groups=' '
while read -r sign pid; do
  case $sign$groups in
    +*) groups="$groups-$pid " ;;
    -*" -$pid "*) groups="\${groups%% -$pid *} \${groups#* -$pid }" ;;
  esac
done
for group in $groups; do kill -s STOP -- "$group"; done
command -p rm -rf -- "$1"
for group in $groups; do kill -s KILL -- "$group"; done
`;

// Node cannot set a child's limits, but a shell can before it becomes the program. `-v` would count what Go only reserves.
const LIMIT = process.platform === 'linux' ? `ulimit -d ${MAX_MEMORY_MIB * 1024} 2>/dev/null;` : '';
// A tool holds the pipe open until it has named itself, so there is no moment at which it could be missed.
const START = `echo "+ $$" >&3; ${LIMIT} exec "$0" "$@" 3>&-`;

/**
 * Starts tools, and ends them and removes their folder if fluxgate dies. A signal handler could not do that: SIGKILL
 * has none, and with one Ctrl-C would wait for busy JavaScript. Windows itself ends a process's children with it.
 */
export class Reaper {
  private readonly shell: ChildProcess | undefined;
  private readonly running = new Set<ChildProcess>();

  constructor(folder: string) {
    if (process.platform === 'win32') return;
    // It holds fluxgate's standard error, so whoever reads that to its end finds all cleared away.
    const args = ['-c', `exec 3>&2 2>/dev/null${REAP}`, 'fluxgate-reaper', folder];
    this.shell = spawn('/bin/sh', args, { cwd: '/', env: {}, detached: true, stdio: ['pipe', 'ignore', 'inherit'] });
    // If it cannot start, neither can a tool, and that is reported.
    this.shell.on('error', () => undefined).unref();
    (this.shell.stdin as Socket | undefined)?.on('error', () => undefined).unref();
  }

  /** In a process group of its own, so that what it starts is ended with it. */
  start(
    program: string,
    args: readonly string[],
    options: { cwd: string; env: NodeJS.ProcessEnv },
  ): ChildProcessWithoutNullStreams {
    const pipe = this.shell?.stdin;
    const child = pipe
      ? spawn('/bin/sh', ['-c', START, program, ...args], {
          ...options,
          detached: true,
          stdio: ['pipe', 'pipe', 'pipe', pipe],
        })
      : spawn(program, args, options);
    this.running.add(child);
    child.on('close', () => {
      this.running.delete(child);
      // Its number may be given to another process.
      pipe?.write(`- ${child.pid}\n`);
    });
    return child as ChildProcessWithoutNullStreams;
  }

  end(child: ChildProcess): void {
    try {
      if (this.shell && child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
      else child.kill('SIGKILL');
    } catch {
      // It has ended already.
    }
  }

  /** Ends every tool, runs `clearAway`, and only then stands down. */
  close(clearAway: () => void): void {
    for (const child of this.running) this.end(child);
    clearAway();
    this.shell?.kill('SIGKILL');
  }
}
