import { releaseTargetOf } from '../../flux/release-target.js';
import type { Build } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { inventoryOf, mayShareNamespace } from '../../rules/references/inventory.js';
import { isUncertain, seemsToMake } from '../../rules/references/made-by-chart.js';
import { uncheckedMakersOf } from '../../rules/references/unbuilt-makers.js';
import { hasName } from '../cluster/outline.js';
import type { Difference } from './differences.js';
import { newLinksOf } from './new-links.js';
import { lostBy } from './reference-questions.js';

/**
 * The unchecked parts that keep a change from being judged, as `KIND/NAMESPACE/NAME`: they may make what it newly
 * names, or name what it takes away.
 */
export function partsHiding(differences: readonly Difference[], build: Build): Set<string> {
  const inventory = inventoryOf(build);
  const open = differences.flatMap(newLinksOf).filter((link) => !link.optional && !inventory.mayHold(link));
  const lost = differences.flatMap(lostBy);
  const releases = build.releases.filter(isUncertain).filter(({ definition: { value }, values }) => {
    const near = lost.filter((one) => mayShareNamespace(one, releaseTargetOf(value)));
    return (
      open.some((link) => seemsToMake(value, link)) ||
      near.some(({ name }) => hasName(JSON.stringify(values.composed), name))
    );
  });
  const kustomizations = open.flatMap((link) => uncheckedMakersOf(link, link.owner, build));
  const parts = [...releases.map(({ definition }) => definition), ...kustomizations];
  return new Set(parts.map(({ value }) => formatId(idOf(value))));
}
