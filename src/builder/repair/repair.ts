import type { Build } from '../../model/build.js';
import type { Files } from '../files.js';
import type { ChangedFiles } from '../reach/file-questions.js';
import { type Edit, type MadeEdit, PartialChange } from './partial-change.js';
import { endedTroubles, partsOf, troublesOf } from './troubles.js';

// A base that does not build shows none of its other faults. They show once it has the least part of the change with
// which it builds, so that part is searched for, by building with fewer and fewer of the edits.

// One edit among n takes about 2 log n. Past this, the edits that are left count as the repair.
const MAX_TRIALS = 48;

/** The least part of a change that ends what kept its base from building. */
export interface Repair {
  /** The base with these edits alone. */
  readonly build: Build;
  readonly edits: readonly MadeEdit[];
}

export interface RepairSearch {
  readonly before: Build;
  readonly after: Build;
  readonly changed: ChangedFiles;
  /** The parts that the change touches, as `KIND/NAMESPACE/NAME`. */
  readonly touched: ReadonlySet<string>;
  /** The root, and these parts. */
  readonly build: (files: Files, parts: ReadonlySet<string>) => Promise<Build>;
}

/** Undefined where the change repairs nothing. */
export async function findRepair({
  before,
  after,
  changed,
  touched,
  build,
}: RepairSearch): Promise<Repair | undefined> {
  const ended = endedTroubles(before, after);
  if (ended.length === 0) return undefined;
  // Any other trouble is one that half an edit has made, or one that the rest of the repair is for.
  const allowed = new Set([...troublesOf(before), ...troublesOf(after)].map(({ key }) => key));
  for (const { key } of ended) allowed.delete(key);
  const parts = new Set([...partsOf(before), ...partsOf(after)]);
  const repaired = [...partsOf(after)].filter((key) => ended.some(({ part }) => part === key));
  const tried = new Set([...parts].filter((key) => touched.has(key) || !key.startsWith('HelmRelease/')));

  const change = new PartialChange(changed);
  const edits = await fewestOf(change.edits, async (some) => {
    const trial = await build(change.filesWith(some), tried);
    const built = partsOf(trial);
    return repaired.every((key) => built.has(key)) && troublesOf(trial).every(({ key }) => allowed.has(key));
  });
  const isAll = edits.length === change.edits.length;
  return { build: isAll ? after : await build(change.filesWith(edits), parts), edits: change.placed(edits) };
}

/** Leaves out each half that is not needed, and halves the others. All of them together suffice, and none do not. */
async function fewestOf(
  all: readonly Edit[],
  suffice: (edits: readonly Edit[]) => Promise<boolean>,
): Promise<readonly Edit[]> {
  let kept = all;
  let trials = 0;
  const groups = [all];
  // It also visits the groups that it adds.
  for (const group of groups) {
    const without = new Set(group);
    const rest = kept.filter((edit) => !without.has(edit));
    if (rest.length > 0 && (trials += 1) > MAX_TRIALS) break;
    const half = group.length >> 1;
    if (rest.length > 0 && (await suffice(rest))) kept = rest;
    else if (half > 0) groups.push(group.slice(0, half), group.slice(half));
  }
  return kept;
}
