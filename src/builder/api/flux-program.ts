import { fluxDoes } from '../../flux/versions/flux.js';
import { objectsIn, splitDocuments } from '../../syntax/go-yaml/to-json.js';
import type { JsonObject } from '../../syntax/json.js';
import { oncePerKey } from '../../syntax/memoize.js';
import { minorVersionOf } from '../../syntax/minor-version.js';
import type { ResultCache } from '../cache.js';
import { endedUnexplained, MachineFailed, onThisMachine, systemReasonIn } from '../machine.js';
import { CannotCheck } from '../stop.js';
import { findProgram, LAZY_COLLECTOR, type Tools } from '../tools.js';

export interface FluxExport {
  /** As `2.8`. */
  readonly release: string;
  readonly definitions: readonly JsonObject[];
}

// Each that it prints takes a part of a second.
const COMPONENTS: Readonly<Record<string, readonly string[]>> = {
  'source.toolkit.fluxcd.io': ['source-controller'],
  'kustomize.toolkit.fluxcd.io': ['kustomize-controller'],
  'helm.toolkit.fluxcd.io': ['helm-controller'],
  'notification.toolkit.fluxcd.io': ['notification-controller'],
  'image.toolkit.fluxcd.io': ['image-reflector-controller', 'image-automation-controller'],
  'source.extensions.fluxcd.io': ['source-watcher'],
};

// One run serves every cluster that has the same kinds.
const onceFor = oncePerKey<Promise<FluxExport>>();

/** The definitions that the `flux` on PATH carries for these API groups. Rejects with CannotCheck. */
export function exportedByFlux(groups: readonly string[], tools: Tools, cache: ResultCache): Promise<FluxExport> {
  // A newer flux may have any group in any component.
  const needed = groups.flatMap((group) => COMPONENTS[group] ?? Object.values(COMPONENTS).flat());
  const components = [...new Set(needed)].sort();
  return onceFor(tools, components.join(), () => runExport(components, tools, cache));
}

async function runExport(wanted: readonly string[], tools: Tools, cache: ResultCache): Promise<FluxExport> {
  const program = findProgram('flux');
  if (!program) throw new CannotCheck('tool', 'flux is not on PATH');
  const version = (await runFlux(tools, program, ['--version'])).trim();
  const release = minorVersionOf(version.split(' ').at(-1));
  if (!release) throw new CannotCheck('tool', 'the flux on PATH does not tell its version');

  const hasWatcher = fluxDoes('hasSourceWatcher', release) === 'yes';
  const components = wanted.filter((name) => hasWatcher || name !== 'source-watcher');
  if (components.length === 0) return { release, definitions: [] };
  // Without --version it prints the manifests that it carries, and fetches nothing.
  const args = ['install', '--export', `--components=${components.join(',')}`];
  const inputs = Buffer.from(JSON.stringify([version, args]));
  const cached = cache.get(inputs);
  if (cached !== undefined) return { release, definitions: JSON.parse(cached) as JsonObject[] };

  const definitions = splitDocuments(await runFlux(tools, program, args))
    .filter((document) => /^kind: CustomResourceDefinition$/m.test(document))
    .flatMap((document) => objectsIn(document) ?? []);
  if (definitions.length === 0) throw new CannotCheck('tool', 'flux install --export printed no definitions');
  cache.set(inputs, JSON.stringify(definitions));
  return { release, definitions };
}

function runFlux(tools: Tools, program: string, args: readonly string[]): Promise<string> {
  const command = ['flux', ...args.slice(0, 2)].join(' ');
  return onThisMachine(tools, 'flux', async () => {
    const ended = await tools.inTurn(() => tools.run(program, args, { env: LAZY_COLLECTOR }));
    if (ended.status === 0) return ended.stdout.toString();
    if (ended.status !== 1) throw endedUnexplained(ended);
    const [error = ''] = ended.stderr.trim().split('\n');
    const reason = systemReasonIn(error);
    throw reason ? new MachineFailed(`cannot run: ${reason}`) : new CannotCheck('tool', `${command} failed: ${error}`);
  });
}
