import type { Build } from '../../model/build.js';
import type { ClusterChange } from '../../model/change.js';
import type { ReleasePair } from './cause.js';
import { Noise } from './noise.js';
import { objectChanges } from './object-changes.js';
import { ReleasePlanner } from './release-plans.js';
import { Side, Sides } from './sides.js';

export interface PlanOptions extends Pick<ReleasePair, 'policy' | 'isNewCommit'> {
  /** Second builds of `before` and `after`, in that order, which tell what is random. There may be none. */
  readonly again: readonly Build[];
}

/** What Flux does when the cluster, which runs `before`, is given `after`. */
export async function planChange(
  before: Build,
  after: Build,
  { again, ...options }: PlanOptions,
): Promise<ClusterChange> {
  const sides = new Sides(new Side(before), new Side(after));
  const planner = new ReleasePlanner({ ...options, sides });
  await planner.plan();
  return {
    before,
    after,
    releases: planner.plans,
    reinstalls: planner.reinstalls,
    objects: objectChanges(sides, planner, new Noise(again)),
    successorOf: (kustomization) => sides.after.kustomization(kustomization),
  };
}
