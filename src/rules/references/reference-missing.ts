import { isDeepStrictEqual } from 'node:util';
import type { Build } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { BuiltRelease } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';
import { belongsInGit, type BrokenLink, brokenLinksOf, faultOf, unmetLinksOf } from './broken-links.js';
import { inventoryOf } from './inventory.js';
import { mayBeMadeByChart } from './made-by-chart.js';

export const referenceMissing: BuildRule = {
  id: 'reference-missing',
  summary: 'A pod, a route or another object names an object that nothing creates',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build, change) {
    const seen = new Set<string>();
    const taken = change ? unmetLinksOf(build).filter((link) => isTakenFromGit(link, build, change.before)) : [];
    for (const link of [...brokenLinksOf(build), ...taken]) {
      if (link.purpose !== 'object' || seen.has(keyOf(link)) || !isMistake(link, build, change?.before)) continue;
      seen.add(keyOf(link));
      yield faultOf(link, build, link.effect);
    }
  },
};

function keyOf(link: BrokenLink): string {
  return `${formatId(idOf(link.owner.value))} ${formatId(link)}`;
}

/** Git made it, so a chart that is not rendered did not. Only a release that the change edits may have taken it over. */
function isTakenFromGit(link: BrokenLink, build: Build, before: Build): boolean {
  const inventory = inventoryOf(before);
  const makers = inventory.targetsOf(link).flatMap((target) => inventory.makerOf(target) ?? []);
  if (!makers.some(({ rendering, value }) => !rendering && value.kind !== 'HelmRelease')) return false;
  const old = new Map(before.releases.map((release) => [formatId(idOf(release.definition.value)), inputsOf(release)]));
  const isEdited = (release: BuiltRelease): boolean =>
    !isDeepStrictEqual(old.get(formatId(idOf(release.definition.value))), inputsOf(release));
  return !mayBeMadeByChart(link, build, build.releases.filter(isEdited));
}

function inputsOf({ definition, values, references }: BuiltRelease): unknown {
  return [definition.value, values.composed, references];
}

function isMistake(link: BrokenLink, build: Build, before: Build | undefined): boolean {
  if (!before) return belongsInGit(link, build);
  // The change takes it away.
  if (inventoryOf(before).mayHold(link)) return true;
  // A change that brings the first object of a kind does not break the old references to others.
  const old = brokenLinksOf(before).find((other) => other.name === link.name && keyOf(other) === keyOf(link));
  return belongsInGit(link, build) && (!old || belongsInGit(old, before));
}
