/** Why git failed. This is the one place that reads its messages. */
export interface GitFailure {
  readonly cause: 'other-owner' | 'no-login' | 'login-refused' | 'commit-not-offered' | 'other';
  /** Git's own, or ssh's. */
  readonly words: string;
}

const CAUSES: readonly [GitFailure['cause'], RegExp][] = [
  ['other-owner', /^fatal: (?:detected dubious ownership|unsafe repository)/m],
  ['no-login', /could not read (?:Username|Password)/],
  ['login-refused', /Authentication failed|Permission denied \(/],
  ['commit-not-offered', /unadvertised|not our ref/],
];

export function readGitFailure(stderr: string): GitFailure {
  const [cause = 'other'] = CAUSES.find(([, pattern]) => pattern.test(stderr)) ?? [];
  // The first line has the cause; advice follows it.
  const line = stderr.split(/\r?\n/).find((one) => one !== '' && !/^(?:warning|hint|remote):/i.test(one));
  return { cause, words: line?.replace(/^(?:fatal|error): (?:unable to access '.*?': )?/, '') ?? 'git failed' };
}
