import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gitEnvironment } from './environment.js';
import { type RawPath, shownPath } from './files.js';
import { type GitFailure, readGitFailure } from './git-failure.js';
import { findProgram, LimitReached, type RunOptions, type ToolResult, type Tools } from './tools.js';

// A million paths fit.
const MAX_LISTING_MIB = 256;

export type EntryKind = 'file' | 'link' | 'submodule';

/** A path of a commit or of the index. */
export interface Entry {
  readonly raw: RawPath;
  readonly kind: EntryKind;
  /** Of the blob, or of a submodule's commit. */
  readonly id: string;
}

export class GitFailed extends Error {
  constructor(
    message: string,
    readonly failure: GitFailure,
  ) {
    super(message);
  }
}

export function workTreeAround(path: string): string | undefined {
  if (existsSync(join(path, '.git'))) return path;
  return dirname(path) === path ? undefined : workTreeAround(dirname(path));
}

export function kindOfMode(mode: string): EntryKind {
  if (mode === '120000') return 'link';
  return mode === '160000' ? 'submodule' : 'file';
}

/** Git, in one folder. Unless it is given another environment, it opens no connection. */
export class Git {
  private constructor(
    private readonly program: string,
    readonly folder: string,
    private readonly tools: Tools,
  ) {}

  /** Undefined when git is not on PATH. */
  static in(folder: string, tools: Tools): Git | undefined {
    const program = findProgram('git');
    return program === undefined ? undefined : new Git(program, folder, tools);
  }

  /** Rejects with GitFailed. Status 1 is how a question is answered with no, where `mayBeNo` is set. */
  async run(args: readonly string[], options: RunOptions & { mayBeNo?: boolean } = {}): Promise<Buffer> {
    const all = { maxOutputMib: MAX_LISTING_MIB, env: gitEnvironment(), ...options };
    const { status, stdout, stderr } = await this.tools
      .run(this.program, args, { ...all, cwd: this.folder })
      .catch((error: unknown) => {
        throw error instanceof LimitReached ? this.failed({ cause: 'other', words: `git ${error.message}` }) : error;
      });
    if (status === 0 || (status === 1 && options.mayBeNo)) return stdout;
    throw this.failed(readGitFailure(stderr));
  }

  /** For `RepositoryFile.read`, which cannot wait. */
  runNow(args: readonly string[], input: string, maxBytes: number): ToolResult {
    const env = gitEnvironment();
    try {
      return this.tools.runNow(this.program, args, { cwd: this.folder, env, input, maxBytes });
    } catch (error) {
      throw error instanceof LimitReached ? this.failed({ cause: 'other', words: `git ${error.message}` }) : error;
    }
  }

  /** Undefined when the repository lacks it. */
  async commitOf(revision: string): Promise<string | undefined> {
    const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
    return (await this.run(args, { mayBeNo: true })).toString().trim() || undefined;
  }

  /** What this folder holds at a commit. */
  async entriesAt(commit: string): Promise<Entry[]> {
    const listing = (await this.run(['ls-tree', '-r', '-z', commit])).toString('latin1');
    const lines = listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g);
    return Array.from(lines, ([, mode = '', id = '', raw = '']) => ({ raw, kind: kindOfMode(mode), id }));
  }

  failed(failure: GitFailure): GitFailed {
    const remedy =
      failure.cause === 'other-owner'
        ? `; if you trust it, run: git config --global --add safe.directory ${workTreeAround(this.folder)}`
        : '';
    return new GitFailed(`git cannot read ${shownPath(this.folder)}: ${failure.words}${remedy}`, failure);
  }
}

/** For the standard input of a command that takes an id a line. */
export function linesOf(ids: readonly string[]): string {
  return ids.map((id) => `${id}\n`).join('');
}

/** The blobs in what `git cat-file --batch` printed, up to where that was cut off. */
export function blobsIn(output: Buffer): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  let at = 0;
  // Each is a line `ID blob SIZE`, the content and a newline; or just a line `ID missing`.
  for (let end = output.indexOf('\n'); end >= 0; end = output.indexOf('\n', at)) {
    const [id = '', , size] = output.toString('latin1', at, end).split(' ');
    at = end + 1;
    if (size === undefined) continue;
    const content = output.subarray(at, at + Number(size));
    if (content.length < Number(size)) break;
    blobs.set(id, content);
    at += content.length + 1;
  }
  return blobs;
}
