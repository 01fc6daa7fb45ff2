import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.js';

const IN_CI = 'or clone with fetch-depth: 0';

/** Where the change begins: what the revision has gained since is not part of it. Throws, with the remedy. */
export async function mergeBaseOf(revision: string, { git, facts }: Checkout): Promise<string> {
  const { head, gitDir, isShallow } = facts;
  const tip = revision === 'HEAD' ? head : await git.commitOf(revision);
  if (!tip) {
    const fetch = `git fetch ${isShallow ? '--unshallow ' : ''}origin BRANCH:refs/remotes/origin/BRANCH`;
    throw new Error(`this clone has no commit "${revision}" for --base; fetch it with \`${fetch}\`, ${IN_CI}`);
  }
  if (tip === head || head === undefined) return tip;

  // During a merge, the work tree holds both parents.
  const parents = existsSync(join(gitDir, 'MERGE_HEAD')) ? [head, 'MERGE_HEAD'] : [head];
  const base = (await git.run(['merge-base', tip, ...parents], { mayBeNo: true })).toString().trim();
  if (base) return base;
  if (!isShallow) throw new Error(`"${revision}" and HEAD have no commit in common; give --base one that they share`);
  const remedy = `fetch it with \`git fetch --unshallow\`, ${IN_CI}`;
  throw new Error(`this shallow clone lacks the merge base of "${revision}" and HEAD; ${remedy}`);
}
