import type { Scope } from '../../builder/reach/built-change.js';
import { formatId, idOf } from '../../model/object-id.js';
import { failingOnBothSides } from '../../rules/changes/change-unchecked.js';
import type { ClusterGap } from '../report.js';
import type { Case } from './comparison.js';

/** What is unchecked of a cluster. With a scope, that is only what the change touches, and the entry itself. */
export function gapsOf({ build, change }: Case, scope?: Scope): ClusterGap[] {
  if (!change) return [...build.unchecked];
  const [root, oldRoot] = [build, change.before].map(({ kustomizations }) => kustomizations[0]);
  const neverBuilds = [root, oldRoot].every((one) => one?.state !== 'built' && !one?.objects.length);
  return [...build.unchecked, ...failingOnBothSides(change)].flatMap((gap): ClusterGap | [] => {
    const isEntry = neverBuilds && gap.cause !== 'excluded' && formatId(gap) === formatId(idOf(root?.value));
    if (isEntry) return { ...gap, isEntry };
    return (scope?.hasGap(gap) ?? true) ? gap : [];
  });
}
