import type { Build } from '../../model/build.js';
import type { ClusterChange } from '../../model/change.js';
import type { ReleasePair } from './cause.js';
import { withHeldObjects, withHeldPlans } from './held-back.js';
import { Holds, type ReleaseHold } from './holds.js';
import { Noise } from './noise.js';
import { objectChanges } from './object-changes.js';
import { ReleasePlanner } from './release-plans.js';
import { Side, Sides } from './sides.js';

export type PlanOptions = Pick<ReleasePair, 'policy' | 'isNewCommit'>;

/** What Flux does when the cluster, which runs one build, is given another. */
export class Plan {
  private constructor(
    private readonly sides: Sides,
    private readonly planner: ReleasePlanner,
    private readonly options: PlanOptions,
  ) {}

  static async of(before: Build, after: Build, options: PlanOptions): Promise<Plan> {
    const sides = new Sides(new Side(before), new Side(after));
    const planner = new ReleasePlanner({ ...options, sides });
    await planner.plan();
    return new Plan(sides, planner, options);
  }

  get releaseHolds(): ReadonlyMap<string, ReleaseHold> {
    return this.planner.holds;
  }

  /** What the cluster keeps of the old build, given what it keeps of the releases. */
  holds(ofReleases: ReadonlyMap<string, ReleaseHold>): Holds {
    return new Holds(this.sides, ofReleases, this.options.policy);
  }

  /** `again` has second builds of both sides, in their order, which tell what is random. There may be none. */
  change(again: readonly Build[]): ClusterChange {
    const { sides, planner } = this;
    return {
      before: sides.before.build,
      after: sides.after.build,
      releases: planner.plans,
      reinstalls: planner.reinstalls,
      objects: objectChanges(sides, planner, new Noise(again)),
      pasts: new Map(),
      successorOf: (kustomization) => sides.after.kustomization(kustomization),
    };
  }
}

/** The change as it is `written`, of which the cluster takes only what is `real`. */
export function heldBack(written: ClusterChange, real: ClusterChange, holds: Holds): ClusterChange {
  return {
    ...written,
    releases: withHeldPlans(real.releases, written.releases, holds),
    reinstalls: real.reinstalls,
    objects: withHeldObjects(real.objects, written.objects, holds),
  };
}
