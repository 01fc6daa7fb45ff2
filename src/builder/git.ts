import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { RepositoryFile } from '../model/build.js';
import { gitEnvironment } from './environment.js';
import type { Files } from './files.js';
import { findProgram, type RunOptions, type ToolResult, type Tools } from './tools.js';

// A revision is held in memory. No manifest or chart file is anywhere near the first limit.
const MAX_FILE_BYTES = 16 * 2 ** 20;
const MAX_REVISION_MIB = 1024;

export function workTreeAround(path: string): string | undefined {
  if (existsSync(join(path, '.git'))) return path;
  return dirname(path) === path ? undefined : workTreeAround(dirname(path));
}

/** Git, in one folder. */
export class Git {
  private constructor(
    private readonly program: string,
    private readonly folder: string,
    private readonly tools: Tools,
  ) {}

  /** Undefined when git is not on PATH. */
  static in(folder: string, tools: Tools): Git | undefined {
    const program = findProgram('git');
    return program === undefined ? undefined : new Git(program, folder, tools);
  }

  run(args: readonly string[], options: RunOptions = {}): Promise<ToolResult> {
    const env = options.env ?? gitEnvironment({ connects: false });
    return this.tools.run(this.program, args, { ...options, cwd: this.folder, env });
  }

  /** Empty outside a repository. */
  async remoteUrls(): Promise<string[]> {
    const { stdout } = await this.run(['config', '--get-regexp', '^remote\\..*\\.url$']);
    return [...stdout.toString().matchAll(/^\S+ (.+)$/gm)].map(([, url = '']) => url);
  }

  /** What lies in the work tree but would never be committed. Folders end in a slash. */
  async ignoredPaths(): Promise<Set<string>> {
    const { stdout } = await this.run(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
    return new Set(stdout.toString().split('\0'));
  }

  /** Undefined when the repository lacks it. */
  async commitOf(revision: string): Promise<string | undefined> {
    const { status, stdout } = await this.run([
      'rev-parse',
      '--verify',
      '--quiet',
      '--end-of-options',
      `${revision}^{commit}`,
    ]);
    return status === 0 ? stdout.toString().trim() : undefined;
  }

  /** This folder at a commit, read from Git's objects: the work tree and the index are not touched, and no filter runs. */
  async filesAt(commit: string, describe: (path: string) => Omit<RepositoryFile, 'read'>): Promise<Files> {
    const listing = await this.mustRun(['ls-tree', '-r', '-l', '-z', commit]);
    const entries = [...listing.toString().matchAll(/(\d+) blob (\w+) +(\w+)\t([^\0]*)\0/g)].map(
      ([, mode, id = '', size, path = '']) => ({ isLink: mode === '120000', id, size: Number(size), path }),
    );
    if (entries.some(({ size }) => Number.isNaN(size)))
      throw new Error(`the clone lacks files of ${commit}; fetch them`);
    const wanted = entries.filter(({ isLink, size }) => !isLink && size <= MAX_FILE_BYTES);
    const input = wanted.map(({ id }) => `${id}\n`).join('');
    const blobs = await this.mustRun(['cat-file', '--batch'], { input, maxOutputMib: MAX_REVISION_MIB });

    const regular = new Map<string, RepositoryFile>();
    let end = 0;
    for (const { size, path } of wanted) {
      // A line about the blob, its content, and a newline.
      const start = blobs.indexOf('\n', end) + 1;
      const content = blobs.subarray(start, start + size);
      end = start + size + 1;
      regular.set(path, { ...describe(path), read: () => content });
    }
    return { regular, links: new Set(entries.filter(({ isLink }) => isLink).map(({ path }) => path)) };
  }

  private async mustRun(args: readonly string[], options?: RunOptions): Promise<Buffer> {
    const { status, stdout, stderr } = await this.run(args, options);
    if (status !== 0) throw new Error(`git ${args[0]} failed: ${stderr.trim().split('\n').at(-1)}`);
    return stdout;
  }
}
