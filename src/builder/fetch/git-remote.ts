import { fetchEnvironment } from '../environment.js';
import { pathOf } from '../files.js';
import type { GitFailure } from '../git-failure.js';
import { blobsIn, type EntryKind, Git, GitFailed, linesOf } from '../git.js';
import type { Tools } from '../tools.js';
import { checkContent, type Content, MAX_CONTENT_MIB, MAX_GIT_FILE_MIB } from './content.js';
import { FetchFailed } from './failure.js';

const FETCH = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc'];
const MAX_FILE_BYTES = MAX_GIT_FILE_MIB * 2 ** 20;
const REASONS: Partial<Record<GitFailure['cause'], string>> = {
  'no-login': 'it wants a login, and git has none for it',
  'login-refused': "it refused git's login",
};

class CommitNotOffered extends FetchFailed {}

/** A repository elsewhere, reached with the user's own git. Nothing is checked out, so no filter or hook of it runs. */
export class GitRemote {
  private isInitialized = false;

  private constructor(
    private readonly git: Git,
    private readonly url: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** `folder` is an empty one, which the caller removes. */
  static open(url: string, folder: string, tools: Tools): GitRemote {
    const git = Git.in(folder, tools);
    if (!git) throw new FetchFailed('git is not on PATH');
    return new GitRemote(git, url, fetchEnvironment(tools));
  }

  /** The commits of the refs that match, by their full names. */
  async refs(pattern: string): Promise<Map<string, string>> {
    // Without one of these the server sends every ref, those of pull requests too.
    const kind = /^refs\/(heads|tags)\//.exec(pattern)?.[1];
    const listing = await this.run([
      'ls-remote',
      ...(kind ? [`--${kind}`] : []),
      '--',
      this.url,
      pattern,
      `${pattern}^{}`,
    ]);
    // The commit of an annotated tag follows the tag's own line, and so takes its place.
    const lines = listing.matchAll(/^(\w+)\t(\S+?)(?:\^\{\})?$/gm);
    return new Map([...lines].map(([, commit = '', name = '']) => [name, commit]));
  }

  /** Resolves with its commit, which may have moved since it was listed. */
  async fetchRef(name: string): Promise<string> {
    await this.run([...FETCH, '--depth=1', '--', this.url, name]);
    return (await this.run(['rev-parse', 'FETCH_HEAD^{commit}'])).trim();
  }

  async fetchCommit(commit: string, branch: string | undefined): Promise<void> {
    try {
      await this.fetchRef(commit);
    } catch (error) {
      // Some servers hand out only what a ref points at.
      if (!(error instanceof CommitNotOffered)) throw error;
      await this.run([
        ...FETCH,
        '--',
        this.url,
        branch ? `refs/heads/${branch}` : 'refs/heads/*:refs/remotes/origin/*',
      ]);
      if (!(await this.git.commitOf(commit).catch(asFetchFailure))) throw new FetchFailed(`it has no commit ${commit}`);
    }
  }

  /** In seconds, for a fetched commit. */
  async timeOf(commit: string): Promise<number> {
    const text = await this.run(['cat-file', 'commit', commit]);
    return Number(/^committer .* (\d+) \S+$/m.exec(text)?.[1]);
  }

  async contentAt(commit: string): Promise<Content> {
    const entries = await this.git.entriesAt(commit).catch(asFetchFailure);
    const regular = entries.filter(({ kind }) => kind === 'file');
    const sizes = (await this.run(['cat-file', '--batch-check=%(objectsize)'], linesOf(regular.map(({ id }) => id))))
      .split('\n')
      .map(Number);
    const small = regular.filter((_, position) => (sizes[position] ?? 0) <= MAX_FILE_BYTES);
    const total = sizes.filter((size) => size <= MAX_FILE_BYTES).reduce((sum, size) => sum + size, 0);
    if (total > MAX_CONTENT_MIB * 2 ** 20) throw new FetchFailed(`its files take over ${MAX_CONTENT_MIB} MiB`);

    const options = { input: linesOf(small.map(({ id }) => id)), maxOutputMib: 2 * MAX_CONTENT_MIB };
    const blobs = blobsIn(await this.git.run(['cat-file', '--batch'], options).catch(asFetchFailure));
    const files = new Map<string, Buffer>();
    for (const { raw, id } of small) {
      const content = blobs.get(id);
      if (!content) throw new FetchFailed(`it did not send ${pathOf(raw)}`);
      files.set(pathOf(raw), content);
    }
    const pathsOf = (wanted: EntryKind): string[] =>
      entries.filter(({ kind }) => kind === wanted).map(({ raw }) => pathOf(raw));
    const tooLarge = pathsOf('file').filter((path) => !files.has(path));
    return checkContent({ files, tooLarge, links: new Set(pathsOf('link')), submodules: pathsOf('submodule') });
  }

  private async run(args: readonly string[], input?: string): Promise<string> {
    if (!this.isInitialized) {
      this.isInitialized = true;
      await this.run(['init', '--quiet', '--template=']);
    }
    return (await this.git.run(args, { env: this.env, input }).catch(asFetchFailure)).toString();
  }
}

function asFetchFailure(error: unknown): never {
  if (!(error instanceof GitFailed)) throw error;
  const { cause, words } = error.failure;
  throw cause === 'commit-not-offered' ? new CommitNotOffered(words) : new FetchFailed(REASONS[cause] ?? words);
}
