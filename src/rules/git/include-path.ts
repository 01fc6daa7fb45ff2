import type { Fault } from '../../model/finding.js';
import type { ObjectRule } from '../../model/rule.js';
import { stringAt } from '../../syntax/json.js';
import { climbsOut, withinArtifact } from '../charts/chart-spec.js';
import { entryFields } from '../limits.js';
import { settledStringAt } from '../unfinished.js';

interface Placement {
  readonly to: string;
  /** Otherwise it may be a single file, which Flux can move over another. */
  readonly isFolder: boolean;
}

export const includePath: ObjectRule = {
  id: 'include-path',
  summary: 'An include cannot be put at its toPath, or lands elsewhere',
  severity: 'deny',
  kinds: ['GitRepository'],
  *check(subject) {
    const earlier: Placement[] = [];
    for (const entry of entryFields(subject.object, 'spec', 'include')) {
      const fromPath = stringAt(subject.object, ...entry, 'fromPath')
        ? settledStringAt(subject, ...entry, 'fromPath')
        : '';
      if (fromPath && climbsOut(fromPath)) {
        const message = 'Flux stops ".." at the root of the included repository; write the path from that root';
        yield { field: [...entry, 'fromPath'], message, doubtful: true };
      }

      const field = [...entry, 'toPath'];
      const toPath = settledStringAt(
        subject,
        ...(stringAt(subject.object, ...field) ? field : [...entry, 'repository', 'name']),
      );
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
      earlier.push(placement);
    }
  },
};

// Flux renames the included files into place, and a rename onto a folder fails.
function problemWith(
  { to, isFolder }: Placement,
  earlier: Placement[],
): Pick<Fault, 'message' | 'doubtful'> | undefined {
  if (to === '' || to === '.git') {
    const taken = to === '' ? "the repository's root" : "Git's own folder";
    return { message: `this is ${taken}, and Flux merges nothing into an existing folder; name a new one` };
  }
  const below = `${to}/`;
  if (earlier.some((other) => other.to.startsWith(below))) {
    return { message: 'an earlier include has already made this folder; move this include above that one' };
  }
  const same = earlier.find((other) => other.to === to);
  if (!same) return undefined;
  return {
    message: 'an earlier include has the same path, and Flux does not merge them; give each its own toPath',
    doubtful: !isFolder && !same.isFolder,
  };
}
