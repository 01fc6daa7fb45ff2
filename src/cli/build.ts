import { type Command, InvalidArgumentError, Option } from 'commander';
import { masked } from '../builder/mask.js';
import type { BuildFlags } from '../builder/workspace.js';
import { gapsIn } from '../check/built/build-gaps.js';
import { describeUnchecked } from '../check/output/text.js';
import { allObjectsOf, type Build } from '../model/build.js';
import { formatId, idOf } from '../model/object-id.js';
import { nearest } from '../syntax/nearest.js';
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
  const build = await building(entry === undefined ? [] : [entry], flags, (workspace) => {
    const [only, ...others] = workspace.entries;
    if (only === undefined || others.length > 0) throw new Error(`name one entry: ${workspace.entries.join(', ')}`);
    return workspace.build(only);
  });
  const shown = flags.only === undefined ? build : narrowed(build, flags.only);

  const findings = await gapsIn(shown);
  for (const { file, line, severity, message } of findings) complain(`${file}:${line}: ${severity}: ${message}`);
  for (const line of describeUnchecked(shown.unchecked)) complain(`unchecked: ${line}`);
  endWith(findings.some(({ severity }) => severity === 'deny') ? 1 : 0);

  const items = allObjectsOf(shown).map(masked);
  print(objectsText(items, flags.output));
}

function narrowed(build: Build, id: string): Build {
  const nameOfPart = ({ value }: { value: unknown }): string => formatId(idOf(value));
  const kustomizations = build.kustomizations.filter((one) => nameOfPart(one) === id);
  const releases = build.releases.filter(({ definition }) => nameOfPart(definition) === id);
  if (kustomizations.length + releases.length === 0) {
    const meant = nearest(
      id,
      [...build.kustomizations, ...build.releases.map(({ definition }) => definition)].map(nameOfPart),
    );
    throw new Error(`${build.cluster} has no ${id}${meant ? `; did you mean ${meant}?` : ''}`);
  }
  const objects = kustomizations.flatMap((one) => one.objects);
  // Why a release is not rendered is no gap in its Kustomization's objects.
  const own = new Set([id, ...objects.filter(({ value }) => value.kind !== 'HelmRelease').map(nameOfPart)]);
  const unchecked = build.unchecked.filter((entry) => own.has(formatId(entry)));
  return { ...build, kustomizations, releases, objects, unchecked };
}

function parseOnly(value: string): string {
  if (/^(?:Kustomization|HelmRelease)\/[^/]+\/[^/]+$/.test(value)) return value;
  throw new InvalidArgumentError('Write Kustomization/NAMESPACE/NAME or HelmRelease/NAMESPACE/NAME.');
}

function complain(line: string): void {
  process.stderr.write(`fluxgate: ${printable(line)}\n`);
}
