import type { Checkout } from './checkout.js';

// Each costs a build.
const MAX_COMMITS = 10;

/** The commits before those that edit some paths, newest first. */
export interface History {
  readonly commits: readonly string[];
  /** There may be older ones, which the clone lacks or which are past the limit. */
  readonly isCutOff: boolean;
}

/** Along the first parents of `commit`, which are what its branch has pointed at. */
export async function historyOf(paths: readonly string[], commit: string, { git, facts }: Checkout): Promise<History> {
  const input = [commit, '--', ...paths.filter((path) => !path.includes('\n')), ''].join('\n');
  const args = [
    '--literal-pathspecs',
    'log',
    '--first-parent',
    `--max-count=${MAX_COMMITS}`,
    '--format=%P',
    '--no-show-signature',
    '--stdin',
  ];
  const lines = (await git.run(args, { input })).toString().split('\n').slice(0, -1);
  const commits = lines.flatMap((line) => line.split(' ')[0] || []);
  return { commits, isCutOff: facts.isShallow || lines.length === MAX_COMMITS };
}
