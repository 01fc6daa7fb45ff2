import type { Edit } from '../../builder/checkout/checkout.js';
import type { RepositoryFile } from '../../model/build.js';
import { CannotCheck } from '../../syntax/cannot-check.js';
import { type IgnoreComment, ignoreCommentsIn } from '../../syntax/ignore-marks.js';
import { groupBy } from '../../syntax/lists.js';
import { oncePer } from '../../syntax/memoize.js';
import { decodeText } from '../../syntax/text.js';

/** In another file, such as a script or a README, a comment accepts a finding too, and is otherwise left alone. */
export function isYaml({ path }: RepositoryFile): boolean {
  return /(?:\.ya?ml|(?:^|[\\/])Kustomization)$/.test(path);
}

export const commentsOf = oncePer((file: RepositoryFile): readonly IgnoreComment[] => {
  try {
    return ignoreCommentsIn(decodeText(file.read()));
  } catch (error) {
    // Then it has no findings either.
    if (error instanceof CannotCheck) return [];
    throw error;
  }
});

/** For each comment of these edits that the base has too, the base's. It may have moved, also to another file. */
export function earlierComments(edits: readonly Edit[]): Map<IgnoreComment, IgnoreComment> {
  const on = (side: keyof Edit): IgnoreComment[] => edits.flatMap((edit) => (edit[side] ? commentsOf(edit[side]) : []));
  const keyOf = ({ rules, reason, subject }: IgnoreComment): string => JSON.stringify([rules, reason, subject]);
  const comments = on('after');
  // Reading the base starts git, which most changes then do without.
  const remaining = groupBy(comments.length > 0 ? on('before') : [], keyOf);
  const earlier = new Map<IgnoreComment, IgnoreComment>();
  for (const comment of comments) {
    const twin = remaining.get(keyOf(comment))?.shift();
    if (twin) earlier.set(comment, twin);
  }
  return earlier;
}
