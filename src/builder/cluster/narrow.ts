import type { Build } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { nearest } from '../../syntax/nearest.js';

// `id` is a Kustomization's or a release's, as `KIND/NAMESPACE/NAME`.

function keyOf({ value }: { readonly value: unknown }): string {
  return formatId(idOf(value));
}

/** Throws, with the nearest name, unless the build has that part. */
export function requirePart({ cluster, kustomizations, releases }: Build, id: string): void {
  const ids = [...kustomizations, ...releases.map(({ definition }) => definition)].map(keyOf);
  if (ids.includes(id)) return;
  const meant = nearest(id, ids);
  throw new Error(`${cluster} has no ${id}${meant ? `; did you mean ${meant}?` : ''}`);
}

/** That part alone, with its objects. */
export function narrowed(build: Build, id: string): Build {
  const kustomizations = build.kustomizations.filter((one) => keyOf(one) === id);
  const releases = build.releases.filter(({ definition }) => keyOf(definition) === id);
  const objects = kustomizations.flatMap((one) => one.objects);
  // Why a release is not rendered is no gap in its Kustomization's objects.
  const own = new Set([id, ...objects.filter(({ value }) => value.kind !== 'HelmRelease').map(keyOf)]);
  const unchecked = build.unchecked.filter((entry) => own.has(formatId(entry)));
  return { ...build, kustomizations, releases, objects, unchecked };
}
