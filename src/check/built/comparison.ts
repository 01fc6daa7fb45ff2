import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../builder/cluster/cluster.js';
import type { BuiltChange } from '../../builder/reach/built-change.js';
import { planChange } from '../../engine/change/plan-change.js';
import type { Build } from '../../model/build.js';
import type { ClusterChange } from '../../model/change.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import type { BuiltRelease } from '../../model/release.js';
import type { Extent } from '../../model/rule.js';
import type { Variation } from '../../model/variation.js';

/** One cluster as it is judged: its build and, with a base, the change that leads to it. */
export interface Case {
  readonly build: Build;
  readonly change: ClusterChange | undefined;
}

export interface BaseSide {
  /** Undefined for a cluster that is new. */
  readonly change: BuiltChange | undefined;
  readonly isNewCommit: () => boolean;
}

/** The one or two sides of a cluster, from which its case and the varied ones are made. */
export class Comparison {
  constructor(
    private readonly after: Cluster,
    private readonly base: BaseSide | undefined,
    private readonly policy: Policy,
  ) {}

  /** Undefined where all of the cluster is built and reported on. */
  get partial(): BuiltChange | undefined {
    return this.base?.change;
  }

  /** The same with that much of the cluster built. */
  async widened(extent: Extent): Promise<Comparison> {
    if (!this.base?.change) return this;
    const change = await this.base.change.widen(extent);
    return new Comparison(change.after, { ...this.base, change }, this.policy);
  }

  async real(): Promise<Case> {
    const before = this.base?.change?.before;
    if (!before) return this.caseOf(undefined, this.after.build, []);
    const releases = mayDifferByChance(before.build, this.after.build);
    const again = await Promise.all([before, this.after].map((side) => side.vary({ of: 'chance' }, releases)));
    return this.caseOf(before.build, this.after.build, again);
  }

  /** Undefined if neither side reads what the variation changes. */
  async varied(variation: Variation, releases: ReadonlySet<string> | undefined): Promise<Case | undefined> {
    const old = this.base?.change?.before;
    const [before, after] = await Promise.all([old?.vary(variation, releases), this.after.vary(variation, releases)]);
    if (before === old?.build && after === this.after.build) return undefined;
    return this.caseOf(before, after, []);
  }

  private async caseOf(before: Build | undefined, build: Build, again: readonly Build[]): Promise<Case> {
    if (!this.base) return { build, change: undefined };
    const nothing = { ...build, kustomizations: [], objects: [], releases: [], unchecked: [] };
    const options = { policy: this.policy, isNewCommit: this.base.isNewCommit, again };
    return { build, change: await planChange(before ?? nothing, build, options) };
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
