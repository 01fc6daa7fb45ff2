import type { Build } from '../../model/build.js';
import type { Standing } from '../../model/standing.js';
import type { Variation } from '../../model/variation.js';
import { minorVersionOf } from '../../syntax/minor-version.js';
import { gatherApi, type GatherOptions } from '../api/gather.js';
import { sourceOf } from '../kustomization/following.js';
import { KustomizationMaker, type KustomizationOptions } from '../kustomization/maker.js';
import type { ReleaseOptions } from '../release/job.js';
import { ReleaseMaker } from '../release/maker.js';
import { ResourceSetMaker } from '../resource-set/maker.js';
import { Sources, type SourceSupply } from '../sources.js';
import { Expander, type Part, type Plan } from './expander.js';
import { type Given, Known } from './known.js';
import type { Expansion, Maker, Need } from './maker.js';
import { asStored, expandAsStored, hasSameInputs, type Outcome } from './outcome.js';
import { findRoot, impliedObjects, type Root } from './root.js';

export interface ClusterOptions extends Given, KustomizationOptions, ReleaseOptions, GatherOptions {
  readonly supply: SourceSupply;
  readonly onProgress: Plan['onProgress'];
  readonly signal: AbortSignal;
}

/** One entry, built. */
export interface Cluster {
  readonly build: Build;
  /**
   * The build with one input changed; `build` itself if nothing reads that input. With `releases`, given as
   * `KIND/NAMESPACE/NAME`, the other releases stay as they are.
   */
  vary(variation: Variation, releases?: ReadonlySet<string>): Promise<Build>;
}

type Expand = (part: Part, needs: readonly Need[], known: Known) => Promise<Expansion | undefined>;

/** One entry, of which more is built as more is asked for. */
export class ClusterBuilder {
  readonly known: Known;
  readonly kustomizations: KustomizationMaker;
  readonly releases: ReleaseMaker;
  private readonly makers: readonly Maker[];
  private readonly expander: Expander;

  private constructor(
    private readonly entry: string,
    private readonly root: Root,
    private readonly options: ClusterOptions,
  ) {
    const sources = new Sources(options.supply, sourceOf(root.definition.value), root.source);
    this.kustomizations = new KustomizationMaker(root, sources, options);
    this.releases = new ReleaseMaker(sources, options);
    this.makers = [this.kustomizations, new ResourceSetMaker(options.helm), this.releases];
    this.known = new Known(options);
    this.known.expect(root.objects);
    const expand: Plan['expand'] = ({ maker, definition }) => maker.expand(definition, this.known);
    this.expander = new Expander(root.definition, this.known, { ...options, makers: this.makers, expand });
  }

  /** `entry` is a folder of the checkout. */
  static async open(entry: string, options: ClusterOptions): Promise<ClusterBuilder> {
    return new ClusterBuilder(entry, await findRoot(entry, options), options);
  }

  /** Those that are known so far, built or not. */
  get parts(): readonly Part[] {
    return this.expander.parts;
  }

  expand(isAsked: (part: Part) => boolean = () => true): Promise<void> {
    return this.expander.run(isAsked);
  }

  /** What has been built by now. */
  async finish(unaffected: Build['unaffected'] = new Set()): Promise<Cluster> {
    const build = await this.assemble(this.expander, this.known, unaffected);
    return { build, vary: (variation, releases) => this.vary(build, variation, releases) };
  }

  /** What the cluster becomes when it runs `before` and is given this, as far as both are built. */
  async outcomeOver(before: ClusterBuilder, standing: Standing): Promise<Outcome> {
    const [written, old] = [this, before].map(({ parts }) => new Map(parts.map((part) => [part.key, part])));
    const made = new Map<string, Part>();
    const build = await this.replay(standing, async (part, needs, known) => {
      const expansion = await expandAsStored({
        part,
        needs,
        known,
        written: written?.get(part.key),
        old: old?.get(part.key),
      });
      made.set(part.key, { ...part, needs, expansion });
      return expansion;
    });
    const parts = [...made.values()];
    return {
      build,
      vary: (variation, releases, other) => this.replay(other, this.varying(parts, variation, releases)),
    };
  }

  private async vary(real: Build, variation: Variation, releases: ReadonlySet<string> | undefined): Promise<Build> {
    const { parts } = this;
    if (!parts.some((part) => !this.isKept(part, releases) && part.expansion?.reads(variation))) return real;
    return this.replay(undefined, this.varying(parts, variation, releases), real.unaffected);
  }

  private isKept({ key, maker }: Part, releases: ReadonlySet<string> | undefined): boolean {
    return maker === this.releases && releases?.has(key) === false;
  }

  private varying(parts: readonly Part[], variation: Variation, releases: ReadonlySet<string> | undefined): Expand {
    const byKey = new Map(parts.map((part) => [part.key, part]));
    const byPosition = new Map(parts.map((part) => [part.position, part]));
    return async (part, needs, known) => {
      const original = byKey.get(part.key) ?? byPosition.get(part.position);
      if (!original?.expansion || original.maker !== part.maker) return undefined;
      const isSame = hasSameInputs(original, { part, needs, known });
      if (this.isKept(original, releases) || (isSame && !original.expansion.reads(variation)))
        return original.expansion;
      return original.expansion.vary(part.definition, known, variation);
    };
  }

  /** Follows the cluster from its root once more. */
  private async replay(
    standing: Standing | undefined,
    expand: Expand,
    unaffected: Build['unaffected'] = new Set(),
  ): Promise<Build> {
    const { makers, options } = this;
    const known = new Known(options, this.known, standing);
    const again = new Expander(this.root.definition, known, {
      ...options,
      makers,
      expand: async (part, needs) => asStored(await expand(part, needs, known), standing),
      onProgress: () => undefined,
    });
    await again.run(() => true);
    return this.assemble(again, known, unaffected);
  }

  private async assemble(
    { parts, unfollowed }: Expander,
    known: Known,
    unaffected: Build['unaffected'],
  ): Promise<Build> {
    const { entry, root, options } = this;
    const expansions = parts.flatMap(({ expansion }) => expansion ?? []);
    const kustomizations = expansions.flatMap(({ kustomization }) => kustomization ?? []);
    const releases = expansions.flatMap(({ release }) => release ?? []);
    const objects = kustomizations.flatMap((kustomization) => kustomization.objects);
    const passedOver = parts.filter(({ maker, expansion }) => maker === this.releases && !expansion);
    const build = {
      cluster: entry,
      kustomizations,
      objects,
      releases,
      untouched: await Promise.all(passedOver.map(({ definition }) => this.releases.untouched(definition, known))),
      unaffected,
      outside: [...options.outside, ...options.live, ...impliedObjects(root, objects)],
      complete: unfollowed.length === 0 && kustomizations.every(({ state }) => state === 'built'),
      fluxVersion: known.fluxVersion,
      failsOnUndefined: known.fluxSetup.failsOnUndefined,
      fluxSetup: known.fluxSetup.texts,
      gates: known.fluxSetup.gates,
      kubeVersion: minorVersionOf(options.serverVersion),
      offline: options.offline,
      unchecked: [
        ...expansions.flatMap(({ unchecked }) => unchecked),
        ...(await this.releases.remarksOn(releases, known)),
        ...unfollowed,
      ],
    };
    const { api, unchecked } = await gatherApi(build, options);
    return { ...build, api, unchecked: [...build.unchecked, ...unchecked] };
  }
}
