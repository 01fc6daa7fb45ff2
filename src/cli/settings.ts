import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { BuildFlags } from '../builder/workspace.js';
import { loadPolicy } from '../engine/policy/load.js';
import { fluxVersionIn, kubeVersionIn } from '../flux/version-names.js';
import type { Policy } from '../model/policy.js';
import { settingsAround, type SettingsFile } from './settings-file.js';

/** What a command runs with, once the repository's settings have filled in what its command line leaves open. */
export interface Settled<Flags> {
  readonly paths: readonly string[];
  readonly flags: Flags;
  readonly policy: Policy;
}

interface Use {
  /** Otherwise the keys that only a build needs are left alone, since their paths may be there only in CI. */
  readonly builds: boolean;
}

/** Afterwards `command.getOptionValueSource` gives `cli` for a flag, `config` for a key, and `default` for neither. */
export async function withSettings<Flags extends BuildFlags & { readonly policy?: string }>(
  command: Command,
  paths: readonly string[],
  { builds }: Use,
): Promise<Settled<Flags>> {
  const given = command.opts<Flags>();
  const named = given.root === undefined ? paths : [given.root];
  const settings = await settingsAround(named.length > 0 ? named : ['.']);
  const policy = settings && given.policy === undefined ? settings.policy : await loadPolicy(given.policy);
  if (!settings) return { paths, flags: given, policy };

  const { exclude, failOn } = settings.build;
  const fill: Fill = (flag, read) => {
    const value = command.getOptionValueSource(flag) === 'cli' ? undefined : read();
    if (value !== undefined && value !== null) command.setOptionValueWithSource(flag, value, 'config');
  };
  fill('failOn', () => failOn);
  fill('exclude', () => exclude);
  const excludeFrom = command.getOptionValueSource('exclude') === 'config' ? settings.folder : undefined;
  if (!builds) return { paths, flags: { ...command.opts<Flags>(), excludeFrom }, policy };

  fillForBuilding(settings, given, fill);
  const flags = {
    ...command.opts<Flags>(),
    excludeFrom,
    source: sourcesOf(settings, given),
    isEveryEntry: namesEveryEntry(paths, settings),
  };
  return { paths: paths.length > 0 ? paths : pathsAt(settings, 'entries', 'folder'), flags, policy };
}

type Fill = (flag: string, read: () => unknown) => void;

function fillForBuilding(settings: SettingsFile, { kubeconfig }: BuildFlags, fill: Fill): void {
  const { root, kubeVersion, fluxVersion } = settings.build;
  fill('root', () => root && settings.pathOf(root, 'folder', ['root']));
  fill('with', () => pathsAt(settings, 'with', 'file'));
  // That flag gives the versions too.
  if (kubeconfig !== undefined) return;
  fill('kubeVersion', () => kubeVersion && kubeVersionIn(String(kubeVersion)));
  fill('fluxVersion', () => fluxVersion && fluxVersionIn(String(fluxVersion)));
}

/** Undefined where the settings list none. */
function namesEveryEntry(paths: readonly string[], { build, folder }: SettingsFile): boolean | undefined {
  if (!build.entries?.length) return undefined;
  const named = paths.map((path) => resolve(path));
  return paths.length === 0 || build.entries.every((entry) => named.includes(resolve(folder, entry)));
}

/** Each source is a key of its own, so `--source` replaces only the one that it names. */
function sourcesOf(settings: SettingsFile, { source = new Map() }: BuildFlags): Map<string, string> {
  const others = Object.entries(settings.build.sources ?? {}).filter(([id]) => !source.has(id));
  const folders = others.map(([id, written]) => [id, settings.pathOf(written, 'folder', ['sources', id])] as const);
  return new Map([...folders, ...source]);
}

function pathsAt(settings: SettingsFile, key: 'entries' | 'with', type: 'file' | 'folder'): string[] {
  return (settings.build[key] ?? []).map((written, index) => settings.pathOf(written, type, [key, index]));
}
