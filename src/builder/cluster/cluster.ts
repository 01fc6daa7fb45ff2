import { isDeepStrictEqual } from 'node:util';
import { typeOf } from '../../model/applied.js';
import { allObjectsOf, type Build } from '../../model/build.js';
import { idOf } from '../../model/object-id.js';
import type { Variation } from '../../model/variation.js';
import type { JsonObject } from '../../syntax/json.js';
import { minorVersionOf } from '../../syntax/minor-version.js';
import { gatherApi, type GatherOptions } from '../api/gather.js';
import { sourceOf } from '../kustomization/following.js';
import { KustomizationMaker, type KustomizationOptions } from '../kustomization/maker.js';
import type { ReleaseOptions } from '../release/job.js';
import { ReleaseMaker } from '../release/maker.js';
import { Sources, type SourceSupply } from '../sources.js';
import { Expander, type Part, type Plan } from './expander.js';
import { type Given, Known } from './known.js';
import type { Expansion, Need } from './maker.js';
import { narrowed, requirePart } from './narrow.js';
import { findRoot, impliedObjects, type Root } from './root.js';

const NOT_EXPANDED = 'fluxgate does not expand ResourceSets; pass what they make in --with';

export interface ClusterOptions extends Given, KustomizationOptions, ReleaseOptions, GatherOptions {
  readonly supply: SourceSupply;
  /** As `KIND/NAMESPACE/NAME`: the one Kustomization or release that is asked for. By default, all are. */
  readonly only: string | undefined;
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

/** `entry` is a folder of the checkout. */
export async function buildCluster(entry: string, options: ClusterOptions): Promise<Cluster> {
  const { only, signal, onProgress } = options;
  const root = await findRoot(entry, options);
  const sources = new Sources(options.supply, sourceOf(root.definition.value));
  const kustomizations = new KustomizationMaker(root, sources, options);
  const makers = [kustomizations, new ReleaseMaker(sources, options)];

  const known = new Known(options);
  known.expect(root.objects);
  const expander = new Expander(root.definition, known, {
    makers,
    // Only the Kustomizations tell where anything is.
    isAsked: ({ key, maker }) => only === undefined || key === only || maker === kustomizations,
    hasFound: (parts) => parts.some(({ key }) => key === only),
    expand: ({ maker, definition }) => maker.expand(definition, known),
    onProgress,
    signal,
  });
  await expander.run();
  const whole = await assemble(entry, root, expander, known, options);
  if (only !== undefined) requirePart(whole, only);
  const asked = (all: Build): Build => (only === undefined ? all : narrowed(all, only));
  const build = asked(whole);

  async function vary(variation: Variation, releases?: ReadonlySet<string>): Promise<Build> {
    const isKept = ({ key, expansion }: Part): boolean =>
      expansion?.release !== undefined && releases?.has(key) === false;
    if (!expander.parts.some((part) => !isKept(part) && part.expansion?.reads(variation))) return build;

    const byKey = new Map(expander.parts.map((part) => [part.key, part]));
    const byPosition = new Map(expander.parts.map((part) => [part.position, part]));
    const varied = new Known(options, known);
    const expand = async (part: Part, needs: readonly Need[]): Promise<Expansion | undefined> => {
      const original = byKey.get(part.key) ?? byPosition.get(part.position);
      if (!original?.expansion || original.maker !== part.maker) return undefined;
      const isSame = part.definition === original.definition && isDeepStrictEqual(needs, original.needs);
      if (isKept(original) || (isSame && !original.expansion.reads(variation))) return original.expansion;
      return original.expansion.vary(part.definition, varied, variation);
    };
    const plan = { makers, isAsked: () => true, hasFound: () => true, expand, onProgress: () => undefined, signal };
    const again = new Expander(root.definition, varied, plan);
    await again.run();
    return asked(await assemble(entry, root, again, varied, options));
  }
  return { build, vary };
}

async function assemble(
  entry: string,
  root: Root,
  { parts, unfollowed }: Expander,
  { fluxVersion }: Known,
  options: ClusterOptions,
): Promise<Build> {
  const expansions = parts.flatMap(({ expansion }) => expansion ?? []);
  const kustomizations = expansions.flatMap(({ kustomization }) => kustomization ?? []);
  const releases = expansions.flatMap(({ release }) => release ?? []);
  const objects = kustomizations.flatMap((kustomization) => kustomization.objects);
  const resourceSets = allObjectsOf({ objects, releases }).filter(({ value }) => isResourceSet(value));
  const isWhole = resourceSets.length === 0 && unfollowed.length === 0;
  const build = {
    cluster: entry,
    kustomizations,
    objects,
    releases,
    outside: [...options.outside, ...options.live, ...impliedObjects(root, objects)],
    complete: isWhole && kustomizations.every(({ state }) => state === 'built'),
    fluxVersion,
    kubeVersion: minorVersionOf(options.serverVersion),
    unchecked: [
      ...expansions.flatMap(({ unchecked }) => unchecked),
      ...unfollowed,
      ...resourceSets.map(({ value }) => ({ ...idOf(value), reason: NOT_EXPANDED })),
    ],
  };
  const { api, unchecked } = await gatherApi(build, options);
  return { ...build, api, unchecked: [...build.unchecked, ...unchecked] };
}

function isResourceSet(value: JsonObject): boolean {
  const { group, kind } = typeOf(value);
  return kind === 'ResourceSet' && group === 'fluxcd.controlplane.io';
}
