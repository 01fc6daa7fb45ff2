import { type Command, InvalidArgumentError, Option } from 'commander';
import { fluxVersionIn, kubeVersionIn } from '../flux/version-names.js';
import { SOURCE_ID } from '../model/settings.js';
import { durationOption } from './duration.js';

/** The flags of every command that builds a repository. */
export function buildOptions(): Option[] {
  return [
    new Option('--root <dir>', 'the repository (default: the Git work tree around the entry)'),
    new Option('--offline', 'open no connection'),
    new Option('--no-logins', "fetch with none of your logins, as for a stranger's change"),
    new Option('--cache-dir <dir>', 'where results and fetched sources are kept (default: ~/.cache/fluxgate)'),
    new Option('--source <id=dir>', 'a local folder for the source KIND/NAMESPACE/NAME; may be repeated').argParser(
      addSource,
    ),
    new Option('--with <file>', 'objects that exist outside Git; may be repeated').argParser(collect),
    new Option('--kubeconfig <file>', "read that cluster's versions, schemas and ConfigMaps"),
    new Option('--flux-version <version>', 'such as 2.8 (default: found in the repository)').argParser(
      versionOf(fluxVersionIn, '2.8'),
    ),
    new Option('--kube-version <version>', 'such as 1.34 or v1.34.3-eks-1').argParser(versionOf(kubeVersionIn, '1.34')),
    durationOption('--tool-timeout <time>', 'how long one run of kustomize, helm or git may take', '1m'),
  ];
}

export function excludeOption(): Option {
  return new Option(
    '--exclude <glob>',
    'leave out these paths, as a line of .gitignore would; may be repeated',
  ).argParser(collect);
}

/** The first of those flags that the user gave. */
export function givenBuildFlag(command: Command): string | undefined {
  return buildOptions().find((option) => command.getOptionValueSource(option.attributeName()) === 'cli')?.long;
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function addSource(value: string, earlier: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const [, id = '', folder] = /^([^=]+)=(.+)$/.exec(value) ?? [];
  if (!SOURCE_ID.test(id) || !folder)
    throw new InvalidArgumentError('Write KIND/NAMESPACE/NAME=DIR, such as GitRepository/flux-system/apps=../apps.');
  return new Map(earlier).set(id, folder);
}

function versionOf(read: (written: string) => string | undefined, example: string): (value: string) => string {
  return (value) => {
    const version = read(value);
    if (version) return version;
    throw new InvalidArgumentError(`Write a version such as ${example}.`);
  };
}
