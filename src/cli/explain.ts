import type { Command } from 'commander';
import { jsonReport } from '../syntax/output-text.js';
import { asReadError, givenPolicy, openCluster, type ReadingOptions, screen, withReadingOptions } from './reading.js';
import { print } from './terminal.js';

interface ExplainFlags extends ReadingOptions {
  readonly showValues?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('explain')
    .description("tell one object's story: what it is made from, why it was upgraded, what it waits for")
    .argument('<[kind/]name>', 'a HelmRelease, or with its kind a HelmChart, GitRepository or Kustomization');
  withReadingOptions(command, "the object's namespace (default: the context's)")
    .option('--show-values', "show the held-back values of ConfigMaps; a Secret's are never shown")
    .option('--policy <file>', 'policy file to judge by (default: the installed one, where you may read it)')
    .action(run);
}

async function run(argument: string, flags: ExplainFlags): Promise<void> {
  const { parseTarget } = await import('../explain/read/near-names.js');
  const { readStory } = await import('../explain/story/story.js');
  const { formatStory } = await import('../explain/print/story-text.js');
  const { kind, name } = parseTarget(argument);
  const resources = await openCluster(flags);
  const target = { kind, namespace: flags.namespace || resources.client.namespace, name };
  const options = { showValues: flags.showValues, policy: await givenPolicy(flags) };

  const story = await readStory(resources, target, options).catch((error) => Promise.reject(asReadError(error)));
  print(flags.output === 'json' ? jsonReport(story) : formatStory(story, screen()));
}
