import { typeOf } from '../../model/applied.js';
import type { Build } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { nearest } from '../../syntax/nearest.js';
import type { Cluster, ClusterBuilder } from './cluster.js';
import { isMet, type Part } from './expander.js';
import type { Known } from './known.js';

// `id` is a Kustomization's or a release's, as `KIND/NAMESPACE/NAME`.

function keyOf({ value }: { readonly value: unknown }): string {
  return formatId(idOf(value));
}

/** Builds one Kustomization or release, and what that needs. Throws, with the nearest name, if there is none. */
export async function buildOnePart(builder: ClusterBuilder, id: string): Promise<Cluster> {
  // Only the Kustomizations tell where anything is.
  await builder.expand(({ key, maker }) => key === id || maker !== builder.releases);
  const part = builder.parts.find(({ key }) => key === id);
  if (!part || (await lacksSomething(part, builder.known))) await builder.expand();

  const cluster = await builder.finish();
  requirePart(cluster.build, id);
  const build = narrowed(cluster.build, id);
  const vary: Cluster['vary'] = async (variation, releases) => {
    const varied = await cluster.vary(variation, releases);
    return varied === cluster.build ? build : narrowed(varied, id);
  };
  return { build, vary };
}

/** The first part of `way`, built through the others, which lead to it. Empty if there is no such part. */
export async function buildAlong(builder: ClusterBuilder, way: readonly string[]): Promise<Build> {
  const [id = ''] = way;
  await builder.expand(({ key, parent }) => !parent || way.includes(key));
  const own = builder.parts.filter(({ key }) => way.includes(key));
  const isWhole = own.some(({ key }) => key === id) && own.every(({ needs = [] }) => needs.every(isMet));
  if (!isWhole) await builder.expand(({ key, maker }) => way.includes(key) || maker !== builder.releases);
  return narrowed((await builder.finish()).build, id);
}

/** Any chart may make it. */
async function lacksSomething({ needs = [], expansion }: Part, { types }: Known): Promise<boolean> {
  if (!needs.every(isMet) || (await expansion?.lackedGroups?.())?.length) return true;
  return expansion?.release?.objects.some(({ value }) => !types.knowsScopeOf(typeOf(value))) ?? false;
}

function requirePart({ cluster, kustomizations, releases }: Build, id: string): void {
  const ids = [...kustomizations, ...releases.map(({ definition }) => definition)].map(keyOf);
  if (ids.includes(id)) return;
  const meant = nearest(id, ids);
  throw new Error(`${cluster} has no ${id}${meant ? `; did you mean ${meant}?` : ''}`);
}

/** That part alone, with its objects. */
function narrowed(build: Build, id: string): Build {
  const kustomizations = build.kustomizations.filter((one) => keyOf(one) === id);
  const releases = build.releases.filter(({ definition }) => keyOf(definition) === id);
  const objects = kustomizations.flatMap((one) => one.objects);
  // Why a release is not rendered is no gap in its Kustomization's objects.
  const own = new Set([id, ...objects.filter(({ value }) => value.kind !== 'HelmRelease').map(keyOf)]);
  const unchecked = build.unchecked.filter((entry) => own.has(formatId(entry)));
  return { ...build, untouched: [], kustomizations, releases, objects, unchecked };
}
