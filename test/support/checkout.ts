import { mustRun } from './processes.js';
import { repositoryWith } from './repository.js';

const SETTINGS = ['user.name=test', 'user.email=test@example.com', 'protocol.file.allow=always'];

export const git = (cwd, ...args) => mustRun('git', [...SETTINGS.flatMap((one) => ['-c', one]), ...args], { cwd });

export async function commitAll(root) {
  await git(root, 'add', '-A');
  await git(root, 'commit', '-q', '--allow-empty', '-m', 'Change');
}

/** A Git work tree whose branch `main` has these files, as `repositoryWith` writes them. */
export async function committed(files) {
  const root = repositoryWith(files);
  await git(root, 'init', '-q', '-b', 'main');
  await commitAll(root);
  return root;
}
