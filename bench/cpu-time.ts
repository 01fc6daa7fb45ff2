import { edit } from '../test/support/changes.js';
import { mustRun } from '../test/support/processes.js';

/** The CPU time of a command and all its children, whose output must be as `expected`. `home` holds its cache. */
export async function cpuSeconds(command, { root, home, expected, path = process.env.PATH }) {
  const env = { PATH: path, HOME: home, TMPDIR: home };
  const output = await mustRun('bash', ['-c', '"$@" && times', '-', ...command], { cwd: root, env });
  if (!expected.test(output))
    throw new Error(`${command.join(' ')} did not do the expected work: ${output.slice(-1000)}`);
  const times = [
    ...output
      .trim()
      .split('\n')
      .at(-1)
      .matchAll(/(\d+)m([\d.]+)s/g),
  ];
  return times.reduce((sum, [, minutes, seconds]) => sum + 60 * minutes + Number(seconds), 0);
}

/** A committed repository whose remote is on loopback. `filesFor` is given that URL. */
export async function fleetOf(name, filesFor, git) {
  await git.commit(name, { 'README.md': '' });
  const root = (await git.git(name, ['rev-parse', '--show-toplevel'])).trim();
  edit(root, filesFor(git.urlOf(name)));
  await git.commit(name, {});
  await git.git(name, ['remote', 'add', 'origin', git.urlOf(name)]);
  return root;
}

export const seconds = (value) => `${value.toFixed(1)} s`;
