import { fieldOf } from '../../flux/view.js';
import { asRepository } from '../../flux/views/git-repository.js';
import type { Fault } from '../../model/finding.js';
import type { ObjectRule } from '../../model/rule.js';
import { climbsOut, withinArtifact } from '../charts/chart-spec.js';
import { limited } from '../limits.js';
import { settled } from '../unfinished.js';

interface Placement {
  readonly to: string;
  /** Otherwise it may be a single file, which Flux can move over another. */
  readonly isFolder: boolean;
}

interface Earlier {
  /** The first at each path. */
  readonly placements: Map<string, Placement>;
  /** Those that were made on the way to a placement. */
  readonly folders: Set<string>;
}

export const includePath: ObjectRule = {
  id: 'include-path',
  summary: 'An include cannot be put at its toPath, or lands elsewhere',
  severity: 'deny',
  kinds: ['GitRepository'],
  *check(subject) {
    const earlier: Earlier = { placements: new Map(), folders: new Set() };
    for (const entry of limited(subject, asRepository(subject.object).spec.include, ['spec', 'include'])) {
      const fromPath = settled(subject, entry.fromPath ?? '');
      if (fromPath && climbsOut(fromPath)) {
        const message = 'Flux stops ".." at the root of the included repository; write the path from that root';
        yield { field: fieldOf(entry, 'fromPath'), message, doubtful: true };
      }

      const field = fieldOf(entry, 'toPath');
      const toPath = settled(subject, entry.toPath || entry.repository.name);
      if (!toPath) continue;
      const placement = {
        to: withinArtifact(toPath),
        isFolder: fromPath !== undefined && withinArtifact(fromPath) === '',
      };
      const problem = problemWith(placement, earlier);
      if (problem) {
        yield { field, evidence: toPath, ...problem };
      } else if (climbsOut(toPath)) {
        const message = `Flux stops ".." at the repository's root; write ${JSON.stringify(placement.to)}, where it lands`;
        yield { field, message, doubtful: true };
      }
      remember(placement, earlier);
    }
  },
};

function remember(placement: Placement, { placements, folders }: Earlier): void {
  const { to } = placement;
  if (!placements.has(to)) placements.set(to, placement);
  for (const slash of to.matchAll(/\//g)) folders.add(to.slice(0, slash.index));
}

// Flux renames the included files into place, and a rename onto a folder fails.
function problemWith({ to, isFolder }: Placement, earlier: Earlier): Pick<Fault, 'message' | 'doubtful'> | undefined {
  if (to === '' || to === '.git') {
    const taken = to === '' ? "the repository's root" : "Git's own folder";
    return { message: `this is ${taken}, and Flux merges nothing into an existing folder; name a new one` };
  }
  if (earlier.folders.has(to)) {
    return { message: 'an earlier include has already made this folder; move this include above that one' };
  }
  const same = earlier.placements.get(to);
  if (!same) return undefined;
  return {
    message: 'an earlier include has the same path, and Flux does not merge them; give each its own toPath',
    doubtful: !isFolder && !same.isFolder,
  };
}
