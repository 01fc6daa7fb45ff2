import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../builder/cluster/cluster.js';
import type { Outcome } from '../../builder/cluster/outcome.js';
import type { BuiltChange } from '../../builder/reach/built-change.js';
import type { EarlierBuilds } from '../../builder/workspace.js';
import type { Holds } from '../../engine/change/holds.js';
import { heldBack, Plan } from '../../engine/change/plan-change.js';
import type { Build } from '../../model/build.js';
import type { ClusterChange, Past } from '../../model/change.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import type { BuiltRelease } from '../../model/release.js';
import type { Extent } from '../../model/rule.js';
import type { Variation } from '../../model/variation.js';
import { pastsOf } from './pasts.js';

const CHANCE: Variation = { of: 'chance' };
// As deep as charts may lie within each other.
const MAX_ROUNDS = 10;

/** One cluster as it is judged: its build and, with a base, the change that leads to it. */
export interface Case {
  readonly build: Build;
  readonly change: ClusterChange | undefined;
}

export interface BaseSide {
  /** Undefined for a cluster that is new. */
  readonly change: BuiltChange | undefined;
  readonly isNewCommit: () => boolean;
  readonly earlier: EarlierBuilds;
}

/** A change of which the cluster holds a part back. */
interface Held {
  readonly outcome: Outcome;
  /** From the base to that outcome. */
  readonly plan: Plan;
  readonly holds: Holds;
  readonly ofReleases: Plan['releaseHolds'];
}

/** The one or two sides of a cluster, from which its case and the varied ones are made. */
export class Comparison {
  private held: Held | undefined;
  private pasts: ReadonlyMap<string, Past> | undefined;

  constructor(
    private readonly after: Cluster,
    private readonly base: BaseSide | undefined,
    private readonly policy: Policy,
  ) {}

  /** Undefined where all of the cluster is built and reported on. */
  get partial(): BuiltChange | undefined {
    return this.base?.change;
  }

  private get edited(): Pick<ClusterChange, 'files' | 'touched'> {
    return { files: this.partial?.files, touched: this.partial?.scope.parts };
  }

  /** The same with that much of the cluster built. */
  async widened(extent: Extent): Promise<Comparison> {
    if (!this.base?.change) return this;
    const change = await this.base.change.widen(extent);
    return new Comparison(change.after, { ...this.base, change }, this.policy);
  }

  async real(): Promise<Case> {
    const { base, after } = this;
    if (!base?.change) return this.caseOf(after.build);
    const { before } = base.change;
    const written = await this.planOf(before.build, after.build);
    const releases = mayDifferByChance(before.build, after.build);
    const again = await Promise.all([before.vary(CHANCE, releases), after.vary(CHANCE, releases)]);
    let change = written.change(again);

    this.held = await this.settle(written, base.change);
    if (this.held) {
      const { outcome, plan, holds } = this.held;
      const random = mayDifferByChance(before.build, outcome.build);
      const twice =
        random.size === 0 ? [] : [await before.vary(CHANCE, random), await outcome.vary(CHANCE, random, holds)];
      change = heldBack(change, plan.change(twice), holds);
    }
    this.pasts ??= await pastsOf(change.objects, base.earlier);
    return { build: after.build, change: { ...change, pasts: this.pasts, ...this.edited } };
  }

  /** Undefined if neither side reads what the variation changes. It follows `real`. */
  async varied(variation: Variation, releases: ReadonlySet<string> | undefined): Promise<Case | undefined> {
    const old = this.base?.change?.before;
    const [before, build] = await Promise.all([old?.vary(variation, releases), this.after.vary(variation, releases)]);
    if (before === old?.build && build === this.after.build) return undefined;
    if (!before) return this.caseOf(build);

    const written = await this.planOf(before, build);
    let change = written.change([]);
    if (this.held) {
      const holds = written.holds(this.held.ofReleases);
      const plan = await this.planOf(before, await this.held.outcome.vary(variation, releases, holds));
      change = heldBack(change, plan.change([]), holds);
    }
    return { build, change: { ...change, pasts: this.pasts ?? change.pasts, ...this.edited } };
  }

  /** Undefined where the cluster takes all of the change. What one release keeps may decide the plan of another. */
  private async settle(written: Plan, change: BuiltChange): Promise<Held | undefined> {
    let ofReleases = written.releaseHolds;
    if (!written.holds(ofReleases).holdsAny) return undefined;
    for (let round = 1; ; round += 1) {
      const holds = written.holds(ofReleases);
      const outcome = await change.outcome(holds);
      const plan = await this.planOf(change.before.build, outcome.build);
      if (round === MAX_ROUNDS || isDeepStrictEqual(plan.releaseHolds, ofReleases))
        return { outcome, plan, holds, ofReleases };
      ofReleases = plan.releaseHolds;
    }
  }

  /** For a cluster that the base lacks, or without a base. */
  private async caseOf(build: Build): Promise<Case> {
    if (!this.base) return { build, change: undefined };
    const nothing = { ...build, kustomizations: [], objects: [], releases: [], unchecked: [] };
    return { build, change: (await this.planOf(nothing, build)).change([]) };
  }

  private planOf(before: Build, after: Build): Promise<Plan> {
    return Plan.of(before, after, { policy: this.policy, isNewCommit: () => this.base?.isNewCommit() ?? false });
  }
}

export function buildsOf({ build, change }: Case): Build[] {
  return change ? [change.before, build] : [build];
}

/** As `KIND/NAMESPACE/NAME`. */
export function keyOfRelease({ definition }: BuiltRelease): string {
  return formatId(idOf(definition.value));
}

/** The releases that both sides have with other objects, and whose chart may print something else each time. */
function mayDifferByChance(before: Build, after: Build): Set<string> {
  const old = new Map(before.releases.map((release) => [keyOfRelease(release), release]));
  const valuesOf = ({ objects }: BuiltRelease): unknown => objects.map(({ value }) => value);
  const differing = after.releases.filter((release) => {
    const other = old.get(keyOfRelease(release));
    return other && (release.mayVary || other.mayVary) && !isDeepStrictEqual(valuesOf(release), valuesOf(other));
  });
  return new Set(differing.map(keyOfRelease));
}
