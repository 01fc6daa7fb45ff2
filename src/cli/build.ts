import { type Command, InvalidArgumentError, Option } from 'commander';
import type { BuildFlags } from '../builder/workspace.js';
import { objectIn, objectRowsOf } from '../check/built/objects-shown.js';
import { forGaps, preflight } from '../check/built/preflight.js';
import { describeUnchecked } from '../check/output/text.js';
import { defaultPolicy } from '../engine/policy/default.js';
import { printable } from '../syntax/text.js';
import { buildOptions, excludeOption } from './build-flags.js';
import { building } from './building.js';
import { objectsText } from './objects-text.js';
import { print } from './terminal.js';
import { endWith } from './verdict.js';

interface Flags extends BuildFlags {
  readonly only?: string;
  readonly output: 'yaml' | 'json';
}

export function register(program: Command): void {
  const command = program
    .command('build')
    .description('print every object that Flux and Helm would apply from a repository; needs kustomize and helm')
    .argument('[entry]', "a cluster's folder, as given to `flux bootstrap --path` (default: the only one)")
    .option('--only <id>', 'only the objects of one Kustomization or HelmRelease, as KIND/NAMESPACE/NAME', parseOnly)
    .addOption(new Option('-o, --output <format>', 'JSON is a List').choices(['yaml', 'json']).default('yaml'))
    .addOption(excludeOption())
    .addHelpText('after', '\nExit status: 0 built, 1 Flux would fail to build a part, 2 could not build.');
  for (const option of buildOptions()) command.addOption(option);
  command.action(run);
}

async function run(entry: string | undefined, flags: Flags): Promise<void> {
  const { report, shown } = await building(entry === undefined ? [] : [entry], flags, (workspace) => {
    if (workspace.entries.length !== 1) throw new Error(`name one entry: ${workspace.entries.join(', ')}`);
    const policy = forGaps(defaultPolicy);
    return preflight({ workspace, policy, only: flags.only, show: ({ build }) => ({ rows: objectRowsOf(build) }) });
  });

  const { findings, unchecked = [], summary } = report;
  for (const { file, line, severity, message } of findings) complain(`${file}:${line}: ${severity}: ${message}`);
  for (const line of describeUnchecked(unchecked)) complain(`unchecked: ${line}`);
  endWith(summary.denied > 0 ? 1 : 0);

  const items = shown.flatMap(({ rows }) => rows.map(objectIn));
  print(objectsText(items, flags.output));
}

function parseOnly(value: string): string {
  if (/^(?:Kustomization|HelmRelease)\/[^/]+\/[^/]+$/.test(value)) return value;
  throw new InvalidArgumentError('Write Kustomization/NAMESPACE/NAME or HelmRelease/NAMESPACE/NAME.');
}

function complain(line: string): void {
  process.stderr.write(`fluxgate: ${printable(line)}\n`);
}
