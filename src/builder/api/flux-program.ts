import { fluxDoes } from '../../flux/versions/flux.js';
import { objectsIn, splitDocuments } from '../../syntax/go-yaml/to-json.js';
import type { JsonObject } from '../../syntax/json.js';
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

// One run serves every cluster of a repository.
const exports = new WeakMap<Tools, Promise<FluxExport>>();

/** The CustomResourceDefinitions that the `flux` on PATH carries. Rejects with CannotCheck. */
export function exportedByFlux(tools: Tools, cache: ResultCache): Promise<FluxExport> {
  const exported = exports.get(tools) ?? runExport(tools, cache);
  exports.set(tools, exported);
  return exported;
}

async function runExport(tools: Tools, cache: ResultCache): Promise<FluxExport> {
  const program = findProgram('flux');
  if (!program) throw new CannotCheck('flux is not on PATH');
  const version = (await runFlux(tools, program, ['--version'])).trim();
  const release = minorVersionOf(version.split(' ').at(-1));
  if (!release) throw new CannotCheck('the flux on PATH does not tell its version');

  const extras = ['image-reflector-controller', 'image-automation-controller'];
  if (fluxDoes('hasSourceWatcher', release) === 'yes') extras.push('source-watcher');
  // Without --version it prints the manifests that it carries, and fetches nothing.
  const args = ['install', '--export', `--components-extra=${extras.join(',')}`];
  const inputs = Buffer.from(JSON.stringify([version, args]));
  const cached = cache.get(inputs);
  if (cached !== undefined) return { release, definitions: JSON.parse(cached) as JsonObject[] };

  const definitions = splitDocuments(await runFlux(tools, program, args))
    .filter((document) => /^kind: CustomResourceDefinition$/m.test(document))
    .flatMap((document) => objectsIn(document) ?? []);
  if (definitions.length === 0) throw new CannotCheck('flux install --export printed no definitions');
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
    throw reason ? new MachineFailed(`cannot run: ${reason}`) : new CannotCheck(`${command} failed: ${error}`);
  });
}
