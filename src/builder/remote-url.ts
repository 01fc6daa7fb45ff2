/** `host/path` of a Git URL, so that the spellings of one repository are equal: SSH, scp's form, HTTPS, with `.git`. */
export function repositoryOf(url: string): string {
  const [, host = '', path = ''] =
    /^(?:[a-z+]+:\/\/)?(?:[^@/]*@)?([^:/]*)(?::\d+(?=\/))?[:/]*(.*)$/i.exec(url.trim()) ?? [];
  // GitHub and Azure DevOps have other hosts and paths for SSH.
  const plainHost = host.replace(/^(?:ssh|www)\./i, '');
  const plainPath = path
    .replace(/^v3\/|_git\//, '')
    .replace(/\/+$/, '')
    .replace(/\.git$/, '');
  return `${plainHost}/${plainPath}`.toLowerCase();
}
