import { gitEnvironment } from '../environment.js';
import type { RawPath } from '../files.js';
import { type Entry, type Git, kindOfMode } from '../git.js';
import type { Facts } from './facts.js';

export interface Listing {
  readonly entries: readonly Entry[];
  /** What is on disk in another state than in the index, or is new and not ignored. A new clone ends in a slash. */
  readonly changed: ReadonlySet<RawPath>;
}

/** The attributes that decide what Git stores of a file: `set`, `unset` or a value. Absent where unspecified. */
export type Attributes = Partial<Record<(typeof CONVERTING)[number], string>>;

const CONVERTING = ['filter', 'working-tree-encoding', 'ident', 'text', 'crlf', 'eol'] as const;

/** The index, and where the work tree differs from it. */
export function listWorkTree(git: Git, { filters }: Facts): Promise<Listing> {
  if ([...filters].some((name) => name.includes('=')))
    throw git.failed({ cause: 'other', words: 'a filter with "=" in its name cannot be switched off; rename it' });
  // Git would run a file's filter to compare it, and that may be a program of the repository.
  const off = [...filters].flatMap((name) =>
    ['clean=', 'process=', 'required=false'].flatMap((setting) => ['-c', `filter.${name}.${setting}`]),
  );
  const args = [...off, 'ls-files', '-z', '-t', '--stage', '--modified', '--others', '--exclude-standard'];
  return git.run(args).then(readListing);
}

export function listIndex(git: Git, index: string): Promise<Listing> {
  const env = { ...gitEnvironment(), GIT_INDEX_FILE: index };
  return git.run(['ls-files', '-z', '-t', '--stage'], { env }).then(readListing);
}

function readListing(output: Buffer): Listing {
  const entries: Entry[] = [];
  const changed = new Set<RawPath>();
  const lines = output.toString('latin1').matchAll(/(?:\?|(\w) (\d+) (\w+) (\d))[ \t]([^\0]*)\0/g);
  for (const [, tag, mode = '', id = '', stage, raw = ''] of lines) {
    // A changed path is listed a second time. One in conflict has other stages than 0, and a new one has none.
    if (tag === 'C' || stage !== '0') changed.add(raw);
    else entries.push({ raw, kind: kindOfMode(mode), id });
  }
  return { entries, changed };
}

export async function attributesOf(git: Git, paths: readonly RawPath[]): Promise<Map<RawPath, Attributes>> {
  const found = new Map<RawPath, Attributes>();
  if (paths.length === 0) return found;
  const input = Buffer.from(`${paths.join('\0')}\0`, 'latin1');
  const output = await git.run(['check-attr', '-z', '--stdin', ...CONVERTING], { input });
  for (const [, raw = '', name = '', value] of output.toString('latin1').matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)) {
    if (value !== 'unspecified') found.set(raw, { ...found.get(raw), [name]: value });
  }
  return found;
}

/** For each path, the time and size that it had on disk when Git last read it, as `stampOf` writes them. */
export async function stampsInIndex(git: Git): Promise<Map<RawPath, string>> {
  const output = (await git.run(['ls-files', '-z', '--debug'])).toString('latin1');
  const records = output.matchAll(/([^\0]*)\0 {2}ctime: .*\n {2}mtime: (\d+:\d+)\n.*\n.*\n {2}size: (\d+)\t.*\n/g);
  return new Map(Array.from(records, ([, raw = '', time, size]) => [raw, `${time} ${size}`]));
}

export function stampOf({ mtimeNs, size }: { mtimeNs: bigint; size: bigint }): string {
  return `${mtimeNs / 1_000_000_000n}:${mtimeNs % 1_000_000_000n} ${BigInt.asUintN(32, size)}`;
}
