import { placeOf } from '../../engine/change/sides.js';
import { allObjectsOf, appliersOf, type BuiltObject, releasesAbove, type RepositoryFile } from '../../model/build.js';
import type { ObjectChange, Past } from '../../model/change.js';
import { formatId, idOf, storageKeyOf } from '../../model/object-id.js';
import type { EarlierBuilds } from '../../builder/workspace.js';
import { refusalOf } from '../../rules/changes/change-immutable.js';
import { isReplaced, refusedChanges } from '../../rules/changes/refused-changes.js';
import { append } from '../../syntax/lists.js';

// Flux may have failed on the base. Then the cluster has an earlier commit's object, and the change that mends it
// only looks like one that the API server refuses.

interface Refused {
  readonly before: BuiltObject;
  readonly after: BuiltObject;
}

/** By storage key, for the objects whose change would be refused. Nothing is read for a change that has none. */
export async function pastsOf(changes: readonly ObjectChange[], earlier: EarlierBuilds): Promise<Map<string, Past>> {
  const byPart = new Map<string, Refused[]>();
  for (const { before, after } of changes.filter(refusalOf)) {
    if (before && after) append(byPart, wayTo(before).join(' '), { before, after });
  }
  const pasts = new Map<string, Past>();
  for (const [way, refused] of byPart) {
    for (const [{ before }, past] of await pastsIn(way.split(' '), refused, earlier))
      pasts.set(storageKeyOf(before.value), past);
  }
  return pasts;
}

/** The part that makes the object, and those above it. */
function wayTo(object: BuiltObject): string[] {
  const parts = [...releasesAbove(object).map(({ definition }) => definition), ...appliersOf(object)];
  return parts.map(({ value }) => formatId(idOf(value)));
}

async function pastsIn(
  way: readonly string[],
  refused: readonly Refused[],
  earlier: EarlierBuilds,
): Promise<Map<Refused, Past>> {
  const pasts = new Map<Refused, Past>();
  const { commits, isCutOff } = await earlier.historyOf(refused.flatMap(({ before }) => filesBehind(before)));
  // Each with its object in the commit that was last looked at.
  const open = new Map(refused.map((one) => [one, one.before]));
  let hasGap = isCutOff;
  for (const commit of commits) {
    if (open.size === 0) break;
    const build = await earlier.build(commit, way);
    const isBuilt =
      build &&
      [...build.kustomizations, ...build.releases].every(({ state }) => state === 'built' || state === 'rendered');
    hasGap ||= !isBuilt;
    if (!isBuilt) continue;
    const objects = new Map(allObjectsOf(build).map((object) => [placeOf(object), object]));
    for (const [one, newer] of [...open]) {
      const older = objects.get(placeOf(newer));
      open.delete(one);
      if (!older || isReplaced(older, newer)) continue;
      if (refusedChanges(older.value, one.after.value).length === 0) pasts.set(one, 'reverted');
      else open.set(one, older);
    }
  }
  for (const one of hasGap ? open.keys() : []) pasts.set(one, 'cut-off');
  return pasts;
}

/** Where an edit of the object is likely to be written. The files that the change edits are looked at besides. */
function filesBehind(object: BuiltObject): RepositoryFile[] {
  const releases = releasesAbove(object);
  const holders = releases.flatMap(({ values }) => values.layers.map(({ holder }) => holder));
  const definitions = [...appliersOf(object), ...releases].map(({ definition }) => definition);
  const files = [object, ...definitions, ...holders].flatMap((one) => [
    one?.file,
    one?.rendering?.file,
    ...(one?.patches ?? []).flatMap(({ file, entry }) => [file, entry.file]),
  ]);
  return [...files, ...object.applier.folders.map(({ config }) => config)].filter((file) => file !== undefined);
}
