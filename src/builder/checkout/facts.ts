import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Git, workTreeAround } from '../git.js';

/** What Git says of a clone as a whole. */
export interface Facts {
  readonly gitDir: string;
  /** Whether the folder is the top of its work tree. */
  readonly isTop: boolean;
  /** Of its ids: `sha1` or `sha256`. */
  readonly algorithm: string;
  readonly isShallow: boolean;
  /** Undefined before the first commit. */
  readonly head: string | undefined;
  readonly remoteUrls: readonly string[];
  /** The names of the filters that have a program, such as `lfs`. */
  readonly filters: ReadonlySet<string>;
  readonly autocrlf: boolean;
}

const ABOUT_THE_CLONE = ['--absolute-git-dir', '--show-cdup', '--show-object-format', '--is-shallow-repository'];
const SETTINGS = String.raw`^(remote\..*\.url|filter\..*\.(clean|process)|core\.autocrlf)$`;

export async function readFacts(git: Git): Promise<Facts> {
  const [answers, listing] = await Promise.all([
    git.run(['rev-parse', ...ABOUT_THE_CLONE, '--verify', '--quiet', 'HEAD'], { mayBeNo: true }),
    git.run(['config', '-z', '--get-regexp', SETTINGS], { mayBeNo: true }),
  ]);
  const [gitDir = '', wayUp, algorithm = '', isShallow, head] = answers.toString().split('\n');
  // A key without a value is true.
  const lines = listing.toString().matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g);
  const settings = Array.from(lines, ([, key = '', value = 'true']) => ({ key, value }));
  const section = (name: string): typeof settings => settings.filter(({ key }) => key.startsWith(`${name}.`));
  return {
    gitDir,
    isTop: wayUp === '',
    algorithm,
    isShallow: isShallow === 'true',
    head: head || undefined,
    remoteUrls: section('remote').map(({ value }) => value),
    filters: new Set(section('filter').map(({ key }) => key.slice('filter.'.length, key.lastIndexOf('.')))),
    autocrlf: !/^(?:false|no|off|0|)$/i.test(section('core').at(-1)?.value ?? ''),
  };
}

/** The index that is being committed, when a hook of this clone has started fluxgate. */
export function indexOfHook({ gitDir }: Facts): string | undefined {
  const named = process.env.GIT_INDEX_FILE;
  if (!named) return undefined;
  const index = resolve(workTreeAround(process.cwd()) ?? '.', named);
  try {
    return dirname(realpathSync(index)) === realpathSync(gitDir) ? index : undefined;
  } catch {
    // It is another clone's, and was named from there.
    return undefined;
  }
}
