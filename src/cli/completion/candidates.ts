import type { Command, Option } from 'commander';
import { openCluster, type ReadingOptions } from '../reading.js';

type Given = Partial<Pick<ReadingOptions, 'kubeconfig' | 'context' | 'namespace'>>;

/** What the last of the words may become. The words start after `fluxgate`. */
export async function candidatesFor(program: Command, words: readonly string[]): Promise<string[]> {
  const typed = words.at(-1) ?? '';
  const [, flag, value = ''] = /^(--[^=]+)=(.*)$/.exec(typed) ?? [];
  if (flag) {
    const values = await candidatesFor(program, [...words.slice(0, -1), flag, value]);
    return values.map((candidate) => `${flag}=${candidate}`);
  }
  const all = await possibilities(program, words.slice(0, -1), typed);
  return all.filter((candidate) => candidate.startsWith(typed));
}

async function possibilities(program: Command, before: readonly string[], typed: string): Promise<readonly string[]> {
  const help = program.createHelp();
  const flagsOf = (owner: Command): string[] => help.visibleOptions(owner).flatMap(({ long }) => long ?? []);
  const [first, ...rest] = before;
  if (first === undefined && typed.startsWith('-')) return flagsOf(program);
  if (first === undefined || first === 'help') return help.visibleCommands(program).map((one) => one.name());

  const command = program.commands.find((one) => one.name() === first);
  // What follows `--` is another program's.
  if (!command || rest.includes('--')) return [];
  const given = givenIn(command, rest);
  const option = optionNamed(command, rest.at(-1));
  if (option?.required) return valuesOf(option, given);
  if (typed.startsWith('-')) return flagsOf(command);
  if (first === 'explain') return objectNames(typed, given);
  if (first === 'rules') return (await import('../../engine/rules.js')).builtInRules.map(({ id }) => id);
  return command.registeredArguments[0]?.argChoices ?? [];
}

function optionNamed(command: Command, word: string | undefined): Option | undefined {
  return command.options.find(({ long, short }) => word !== undefined && (word === long || word === short));
}

function givenIn(command: Command, words: readonly string[]): Given {
  const split = words.flatMap((word) => /^(--[^=]+)=(.*)$/.exec(word)?.slice(1) ?? word);
  const given: Record<string, string | undefined> = {};
  split.forEach((word, position) => {
    const option = optionNamed(command, word);
    if (option) given[option.attributeName()] = split[position + 1];
  });
  return given;
}

async function valuesOf(option: Option, given: Given): Promise<readonly string[]> {
  if (option.long === '--context') return (await import('../../kube/kubeconfig.js')).contextNames(given.kubeconfig);
  if (option.long !== '--namespace') return option.argChoices ?? [];
  const { namespaceNames } = await import('../../explain/read/near-names.js');
  return (await namespaceNames((await openCluster(given)).client)) ?? [];
}

async function objectNames(typed: string, given: Given): Promise<string[]> {
  const { namesOf, parseTarget } = await import('../../explain/read/near-names.js');
  const { STAMPED_KINDS } = await import('../../explain/judge/chain.js');
  const prefix = typed.slice(0, typed.indexOf('/') + 1);
  const kinds = prefix ? [] : STAMPED_KINDS.map((kind) => `${kind.toLowerCase()}/`);
  try {
    const resources = await openCluster(given);
    const { kind } = parseTarget(`${prefix}name`);
    const objects = await namesOf(resources, kind, given.namespace || resources.client.namespace);
    return [...objects.map(({ name }) => prefix + name), ...kinds];
  } catch {
    return kinds;
  }
}
