import { setFlagsFromString } from 'node:v8';
import { type BuildFlags, inWorkspace, type Progress, type Workspace } from '../builder/workspace.js';
import { printable } from '../syntax/text.js';
import { concludeUnfinished } from './verdict.js';
import { watched } from './watchdog.js';

// Eight times V8's default.
const BYTES_RUN_BEFORE_OPTIMIZING = 1_000_000;

/** Opens the repository for a command, and shows one line of progress on a terminal while it runs. */
export async function building<Result>(
  entries: readonly string[],
  flags: BuildFlags,
  command: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  optimizeLess();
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

/**
 * Node 20 optimizes code that is about to end: without this, a cached run on 79 Kustomizations takes 4.1 s of CPU time
 * in place of 3.0. Later versions lack the flag.
 */
function optimizeLess(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString(`--interrupt-budget=${BYTES_RUN_BEFORE_OPTIMIZING}`);
}
