import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { Status } from '../explain/status.js';
import { jsonReport } from '../syntax/output-text.js';
import { printable } from '../syntax/text.js';
import { asReadError, givenPolicy, openCluster, type ReadingOptions, screen, withReadingOptions } from './reading.js';
import { print } from './terminal.js';

interface StatusFlags extends ReadingOptions {
  readonly watch?: boolean;
}

const LEAST_PAUSE_MS = 2000;
// However large the cluster, a watch keeps the API server busy for at most a fifth of the time.
const PAUSE_PER_LOOK = 4;
const CLEAR_SCREEN = '\x1b[H\x1b[2J';

export function register(program: Command): void {
  const command = program.command('status').description('list the releases with their state, and the findings');
  withReadingOptions(command, "only this namespace (default: all, or the context's if you may not list all)")
    .addOption(new Option('-A, --all-namespaces', 'the default').conflicts('namespace'))
    .option('-w, --watch', 'go on looking, and show what changes')
    .option('--policy <file>', 'policy file to judge by (default: the installed one, where you may read it)')
    .action(run);
}

async function run(flags: StatusFlags): Promise<void> {
  const { readStatus } = await import('../explain/status.js');
  const { formatStatus } = await import('../explain/print/status-text.js');
  const resources = await openCluster(flags);
  const options = { namespace: flags.namespace, policy: await givenPolicy(flags) };
  const look = (): Promise<Status> =>
    readStatus(resources, options).catch((error: unknown) => Promise.reject(asReadError(error)));

  if (flags.watch) return watch(look, flags.output);
  const status = await look();
  print(flags.output === 'json' ? jsonReport(status) : formatStatus(status, screen()));
}

/** Until the user ends it, or nobody reads the output. Only the first look may fail it. */
async function watch(look: () => Promise<Status>, output: StatusFlags['output']): Promise<void> {
  process.stdout.on('error', () => process.exit(0));
  let shown: Status | undefined;
  let problem: string | undefined;
  for (;;) {
    const started = performance.now();
    try {
      const status = await look();
      const hasChanged = JSON.stringify(status) !== JSON.stringify(shown);
      if (hasChanged || problem) process.stdout.write(await update(shown, status, output));
      shown = status;
      problem = undefined;
    } catch (error) {
      if (!shown) throw error;
      const { message } = error as Error;
      if (message !== problem) process.stderr.write(`fluxgate: ${printable(message)}; trying again\n`);
      problem = message;
    }
    await sleep(Math.max(LEAST_PAUSE_MS, problem ? 0 : (performance.now() - started) * PAUSE_PER_LOOK));
  }
}

async function update(shown: Status | undefined, status: Status, output: StatusFlags['output']): Promise<string> {
  const { formatChanges, formatStatus } = await import('../explain/print/status-text.js');
  if (output === 'json') return jsonReport(status, 0);
  const whole = formatStatus(status, screen());
  // A table that is taller than the terminal would scroll its most pressing rows away at each change.
  const fits = process.stdout.isTTY && whole.split('\n').length <= process.stdout.rows;
  if (fits) return CLEAR_SCREEN + whole;
  return shown ? formatChanges(shown, status, screen()) : whole;
}
