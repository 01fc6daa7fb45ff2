import { gitEnvironment } from '../environment.js';
import { Git } from '../git.js';
import type { Tools } from '../tools.js';
import { checkContent, type Content } from './content.js';
import { FetchFailed } from './failure.js';

const FETCH = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc'];

/** A repository elsewhere, reached with the user's own git. Nothing is checked out, so no filter or hook of it runs. */
export class GitRemote {
  private isInitialized = false;

  private constructor(
    private readonly git: Git,
    private readonly url: string,
  ) {}

  /** `folder` is an empty one, which the caller removes. */
  static open(url: string, folder: string, tools: Tools): GitRemote {
    const git = Git.in(folder, tools);
    if (!git) throw new FetchFailed('git is not on PATH');
    return new GitRemote(git, url);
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
      if (!(error instanceof FetchFailed) || !/unadvertised|not our ref/.test(error.message)) throw error;
      await this.run([
        ...FETCH,
        '--',
        this.url,
        branch ? `refs/heads/${branch}` : 'refs/heads/*:refs/remotes/origin/*',
      ]);
      if (!(await this.git.commitOf(commit))) throw new FetchFailed(`it has no commit ${commit}`);
    }
  }

  /** In seconds, for a fetched commit. */
  async timeOf(commit: string): Promise<number> {
    const text = await this.run(['cat-file', 'commit', commit]);
    return Number(/^committer .* (\d+) \S+$/m.exec(text)?.[1]);
  }

  async contentAt(commit: string): Promise<Content> {
    const { regular, links } = await this.git.filesAt(commit, (path) => ({ path }));
    const files = new Map([...regular].map(([path, file]) => [path, file.read()]));
    return checkContent({ files, links });
  }

  private async run(args: readonly string[]): Promise<string> {
    if (!this.isInitialized) {
      this.isInitialized = true;
      await this.run(['init', '--quiet', '--template=']);
    }
    const { status, stdout, stderr } = await this.git.run(args, { env: gitEnvironment({ connects: true }) });
    if (status !== 0) throw new FetchFailed(reasonIn(stderr));
    return stdout.toString();
  }
}

function reasonIn(stderr: string): string {
  if (/could not read (?:Username|Password)/.test(stderr)) return 'it wants a login, and git has none for it';
  if (/Authentication failed|Permission denied \(/.test(stderr)) return "it refused git's login";
  // The first line has the cause, from ssh or git; advice follows it.
  const cause = stderr.split(/\r?\n/).find((line) => line !== '' && !/^(?:warning|hint|remote):/i.test(line));
  return cause?.replace(/^(?:fatal|error): (?:unable to access '.*?': )?/, '') ?? 'git failed';
}
