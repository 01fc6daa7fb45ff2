import type { Build } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { BuildRule } from '../../model/rule.js';
import { belongsInGit, type BrokenLink, brokenLinksOf, faultOf } from './broken-links.js';
import { inventoryOf } from './inventory.js';

export const referenceMissing: BuildRule = {
  id: 'reference-missing',
  summary: 'A pod, a route or another object names an object that nothing creates',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build, change) {
    const seen = new Set<string>();
    for (const link of brokenLinksOf(build)) {
      if (link.purpose !== 'object' || seen.has(keyOf(link)) || !isMistake(link, build, change?.before)) continue;
      seen.add(keyOf(link));
      yield faultOf(link, build, link.effect);
    }
  },
};

function keyOf(link: BrokenLink): string {
  return `${formatId(idOf(link.owner.value))} ${formatId(link)}`;
}

function isMistake(link: BrokenLink, build: Build, before: Build | undefined): boolean {
  if (!before) return belongsInGit(link, build);
  // The change takes it away.
  if (inventoryOf(before).mayHold(link)) return true;
  // A change that brings the first object of a kind does not break the old references to others.
  const old = brokenLinksOf(before).find((other) => other.name === link.name && keyOf(other) === keyOf(link));
  return belongsInGit(link, build) && (!old || belongsInGit(old, before));
}
