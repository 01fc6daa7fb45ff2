import type { Build } from '../../model/build.js';
import type { ClusterChange } from '../../model/change.js';
import type { ReleasePair } from './cause.js';
import { objectChanges } from './object-changes.js';
import { ReleasePlanner } from './release-plans.js';
import { Side, Sides } from './sides.js';

/** What Flux does when the cluster, which runs `before`, is given `after`. */
export async function planChange(
  before: Build,
  after: Build,
  options: Pick<ReleasePair, 'policy' | 'isNewCommit'>,
): Promise<ClusterChange> {
  const sides = new Sides(new Side(before), new Side(after));
  const planner = new ReleasePlanner({ ...options, sides });
  await planner.plan();
  return {
    before,
    after,
    releases: planner.plans,
    reinstalls: planner.reinstalls,
    objects: await objectChanges(sides, planner),
    successorOf: (kustomization) => sides.after.kustomization(kustomization),
  };
}
