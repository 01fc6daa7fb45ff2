import { type BuildFlags, inWorkspace, type Progress, type Workspace } from '../builder/workspace.js';
import { printable } from '../syntax/text.js';
import { concludeUnfinished } from './verdict.js';
import { watched } from './watchdog.js';

/** Opens the repository for a command, and shows one line of progress on a terminal while it runs. */
export async function building<Result>(
  entries: readonly string[],
  flags: BuildFlags,
  command: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const show = (line: string): void => {
    if (!process.stderr.isTTY) return;
    process.stderr.write(`\r\x1b[K${printable(line).slice(0, (process.stderr.columns || 80) - 1)}`);
  };
  const use = async (workspace: Workspace): Promise<Result> => {
    const result = await command(workspace);
    show('');
    concludeUnfinished(workspace.failures);
    return result;
  };
  const progress: Progress = (entry, done, known) =>
    show(`Building ${entry}: ${done} of ${known} Kustomizations and releases`);
  try {
    return await watched(flags.toolTimeout, () => inWorkspace(entries, flags, progress, use));
  } finally {
    show('');
  }
}
