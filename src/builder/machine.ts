import { getSystemErrorMap } from 'node:util';
import { CannotCheck } from './stop.js';
import { LimitReached, type Tools } from './tools.js';

// What tells of the machine, and so says nothing about the repository.

/** The message goes on from the tool's name: `cannot run: too many open files`. */
export class MachineFailed extends Error {}

// As Go words them. It puts the system's reason last, so a name or a value in the middle is not taken for one.
const SYSTEM_REASONS = [
  'too many open files(?: in system)?',
  'no space left on device',
  'disk quota exceeded',
  'cannot allocate memory',
  'resource temporarily unavailable',
  'no buffer space available',
  'cannot assign requested address',
  'input/output error',
  'read-only file system',
  'stale (?:NFS )?file handle',
  'interrupted system call',
  'signal: (?:killed|terminated|interrupt)',
];
const SYSTEM_REASON = new RegExp(`: (${SYSTEM_REASONS.join('|')})['"]*$`, 'i');
const NODE_CODES = ['EMFILE', 'ENFILE', 'ENOSPC', 'ENOMEM', 'EAGAIN', 'ENOBUFS', 'EADDRNOTAVAIL', 'EIO', 'EROFS'];

/** The system's reason, where an error of a Go program ends in one. */
export function systemReasonIn(error: string): string | undefined {
  return SYSTEM_REASON.exec(error.trimEnd())?.[1]?.toLowerCase();
}

/** For a tool that neither succeeded nor refused: it could not start, or it was stopped. */
export function endedUnexplained({ status, stderr }: { status: number; stderr: string }): MachineFailed {
  const lacksThreads = /^runtime(?:\/cgo)?: (?:failed to create new OS thread|pthread_create failed)/m.test(stderr);
  const reason = lacksThreads ? 'it can start no thread' : stderr.split('\n').map(systemReasonIn).find(Boolean);
  return new MachineFailed(reason ? `cannot run: ${reason}` : `ended with status ${status}, and named no error`);
}

/** Where the machine fails `work`, the run notes it, so as to end with status 2, and this rejects with CannotCheck. */
export async function onThisMachine<Result>(tools: Tools, tool: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw new CannotCheck('machine', noteFailure(tools, tool, error));
  }
}

/** Returns the line that it has noted. Throws an error again that is not the machine's failure. */
export function noteFailure(tools: Tools, tool: string, error: unknown): string {
  const failure = failureIn(error);
  if (failure === undefined) throw error;
  tools.failures.add(`${tool} ${failure}`);
  return `${tool} ${failure}`;
}

function failureIn(error: unknown): string | undefined {
  if (error instanceof MachineFailed || error instanceof LimitReached) return error.message;
  const errno = error instanceof Error && 'errno' in error ? Number(error.errno) : 0;
  const [code = '', reason] = getSystemErrorMap().get(errno) ?? [];
  return NODE_CODES.includes(code) ? `cannot run: ${reason}` : undefined;
}
