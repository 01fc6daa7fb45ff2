import { type Command, InvalidArgumentError, Option } from 'commander';
import { buildOptions, excludeOption } from './build-flags.js';
import type { Flags } from './run-build.js';
import { withSettings } from './settings.js';
import { verboseOption } from './verdict.js';

export function register(program: Command): void {
  const command = program
    .command('build')
    .description('print every object that Flux and Helm would apply from a repository; needs kustomize and helm')
    .argument('[entry]', "a cluster's folder, as given to `flux bootstrap --path` (default: the only one)")
    .option(
      '--only <id>',
      'only the objects of one Kustomization, HelmRelease or ResourceSet, as KIND/NAMESPACE/NAME',
      parseOnly,
    )
    .addOption(new Option('-o, --output <format>', 'JSON is a List').choices(['yaml', 'json']).default('yaml'))
    .addOption(excludeOption())
    .addOption(verboseOption())
    .addHelpText('after', '\nExit status: 0 built, 1 Flux would fail to build a part, 2 could not build.');
  for (const option of buildOptions()) command.addOption(option);
  command.action(async (entry: string | undefined) => {
    const { paths, flags } = await withSettings<Flags>(command, entry === undefined ? [] : [entry], { builds: true });
    // Help must not pay for loading the builder.
    await (await import('./run-build.js')).run(paths, flags);
  });
}

function parseOnly(value: string): string {
  if (/^(?:Kustomization|HelmRelease|ResourceSet)\/[^/]+\/[^/]+$/.test(value)) return value;
  throw new InvalidArgumentError('Write Kustomization/NAMESPACE/NAME or HelmRelease/NAMESPACE/NAME.');
}
