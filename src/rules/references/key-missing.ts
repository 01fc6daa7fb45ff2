import { affectedIn, type Build, type Spot } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { nearest } from '../../syntax/nearest.js';
import { inventoryOf } from './inventory.js';
import { faultOfPart, isAuthors, type MissingPart, missingPartsOf } from './missing-parts.js';
import { mayCreate } from './operators.js';
import { unfetchedKeysOf } from './template-keys.js';

export const keyMissing: BuildRule = {
  id: 'key-missing',
  summary: 'A pod needs a key that its ConfigMap or Secret does not have',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    for (const missing of missingPartsOf(build, 'ConfigMap', 'Secret')) {
      const { link, part, target } = missing;
      const release = inventoryOf(build).makerOf(target)?.rendering?.release;
      // Its own job may add the key.
      if (release && !isAuthors(part.name, link.owner) && mayCreate(release, link.kind)) continue;
      const effect = part.field.at(-1) === 'subPath' ? 'an empty folder is mounted in its place' : link.effect;
      yield { ...faultOfPart(missing, 'key', effect), at: keyToRename(missing, build) };
    }
    yield* affectedIn(build).flatMap(unfetchedKeysOf);
  },
};

/** Where the chart fixes the key, it is the holder that the author can mend. */
function keyToRename({ link, part, target, offered }: MissingPart, build: Build): Spot | undefined {
  const object = inventoryOf(build).makerOf(target);
  if (!object || object.rendering || isAuthors(part.name, link.owner)) return undefined;
  const meant = nearest(
    part.name,
    offered.map(({ name }) => name),
  );
  const key = offered.find(({ name }) => name === meant) ?? offered[0];
  return { object, field: key?.field ?? [] };
}
