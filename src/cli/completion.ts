import { Argument, type Command } from 'commander';
import { candidatesFor } from './completion/candidates.js';
import { SCRIPTS, type Shell } from './completion/scripts.js';
import { print } from './terminal.js';

// A shell must not hang on a cluster that does not answer.
const TIMEOUT_MS = 5000;

export function register(program: Command): void {
  program
    .command('completion')
    .description("print a shell's completion script")
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .addHelpText(
      'after',
      `\nTo load it:\n${Object.values(SCRIPTS)
        .map(({ load }) => `  ${load}`)
        .join('\n')}`,
    )
    .action((shell: Shell) => print(SCRIPTS[shell].script));

  // The scripts call this with the words up to the cursor, and offer files when it prints nothing.
  program
    .command('__complete', { hidden: true })
    .argument('[words...]')
    .action(async (words: string[]) => {
      setTimeout(() => process.exit(0), TIMEOUT_MS).unref();
      const candidates = await candidatesFor(program, words).catch(() => []);
      print(candidates.map((candidate) => `${candidate}\n`).join(''));
    });
}
