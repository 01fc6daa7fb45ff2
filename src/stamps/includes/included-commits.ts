/** The revision of each repository whose content is in an artifact, at any depth, by the repository's name. */
export type IncludedCommits = Readonly<Record<string, string>>;

// An Event's message holds 1,024 characters, and a revision takes about 60.
const MAX_NAMED = 8;

/** Those that differ from an earlier record. Where none does, or there is no record, any may be the cause: all. */
export function describeNewCommits(now: IncludedCommits = {}, before: IncludedCommits = {}): string | undefined {
  const all = Object.entries(now);
  const moved = all.filter(([name, revision]) => before[name] !== revision);
  const named = (moved.length > 0 ? moved : all).map(([name, revision]) => `${name} at ${revision}`);
  if (named.length === 0) return undefined;
  const rest = named.length > MAX_NAMED ? ` and ${named.length - MAX_NAMED} more` : '';
  return `GitRepository ${named.slice(0, MAX_NAMED).join(', ')}${rest}`;
}
