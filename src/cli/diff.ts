import { type Command, Option } from 'commander';
import { buildOptions, excludeOption } from './build-flags.js';
import { HOST_FORMATS, outputOption, reportOption } from './reports.js';
import type { Flags } from './run-diff.js';
import { withSettings } from './settings.js';
import { EXIT_STATUSES, failOnOption, verboseOption } from './verdict.js';

const OUTPUTS: readonly Flags['output'][] = ['text', 'markdown', 'json', ...HOST_FORMATS];

export function register(program: Command): void {
  const command = program
    .command('diff')
    .description('say what Flux will do about a change, or compare two clusters; needs kustomize and helm')
    .argument('[entry...]', "clusters' folders (default: all); without --base, the two to compare")
    .option('--base <revision>', 'the Git revision that the clusters run; the change is from there to the work tree')
    .addOption(new Option('--values', "when comparing two clusters, their releases' values too").conflicts('base'))
    .option('--policy <file>', 'the policy file (default: .fluxgate.yaml)')
    .addOption(outputOption(OUTPUTS))
    .addOption(reportOption(OUTPUTS))
    .addOption(failOnOption())
    .addOption(verboseOption())
    .addOption(excludeOption())
    .addHelpText('after', EXIT_STATUSES);
  for (const option of buildOptions()) command.addOption(option);

  command.action(async (named: string[], { base }: Flags) => {
    if (base === undefined && named.length !== 2)
      throw new Error('pass --base REVISION to see what a change does, or name two entries to compare them');
    const { paths, flags, policy } = await withSettings<Flags>(command, named, { builds: true });
    // Help must not pay for loading the builder.
    await (await import('./run-diff.js')).run(paths, flags, policy, program.version());
  });
}
