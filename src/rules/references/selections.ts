import { nameOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { isApplied } from '../../model/applied.js';
import type { Build, BuiltObject } from '../../model/build.js';
import { idOf } from '../../model/object-id.js';
import { groupBy } from '../../syntax/lists.js';
import { oncePer } from '../../syntax/memoize.js';
import { isProviders, judgedObjectsOf } from './broken-links.js';
import { inventoryOf } from './inventory.js';
import { isUncertain } from './made-by-chart.js';
import { ANY_NAMESPACE } from './makers.js';
import { isKnown, mayDiffer } from './missing-parts.js';
import { mayCreate, operatedIn, tradeOf } from './operators.js';
import { chartNamesOf } from './outside-flux.js';
import {
  gatewayTermOf,
  isInReach,
  type Labelled,
  labelledBy,
  type Selector,
  selectorOf,
  selects,
  valuesOf,
} from './selectors.js';
import { mayBeInFailed, mayBeMadeByUnchecked } from './unbuilt-makers.js';
import { sharesWord } from './words.js';

/** A selector, and what it finds. */
export interface Selection {
  readonly owner: BuiltObject;
  readonly selector: Selector;
  /** All of its kind in its namespaces. */
  readonly candidates: readonly Labelled[];
  readonly selected: readonly Labelled[];
}

export const selectionsOf = oncePer((build: Build): Selection[] => {
  const objects = judgedObjectsOf(build);
  const all = [...objects.map(({ value }) => value), ...build.outside].flatMap((value) => labelledBy(value) ?? []);
  const byKind = groupBy(all, ({ kind }) => kind);
  return objects.flatMap((owner) => {
    const selector = selectorOf(owner.value);
    if (!selector || !isApplied(owner) || mayDiffer(owner)) return [];
    if (selector.skipsCharts && owner.rendering) return [];
    const keys = selector.terms.map(({ key }) => key);
    if (![...keys, ...valuesOf(selector), ...selector.namespaces].every(isKnown)) return [];
    const candidates = (byKind.get(selector.kind) ?? []).filter((other) => isInReach(selector, other));
    return { owner, selector, candidates, selected: candidates.filter((other) => selects(selector, other)) };
  });
});

/** Whether it may also find something that the build does not show. */
export function maySelectUnseen({ owner, selector, candidates }: Selection, build: Build): boolean {
  const { kind, terms, namespaces } = selector;
  if (kind === 'Grafana') return mayHaveOtherGrafana(owner, build);
  if (namespaces.some((namespace) => isProviders(namespace) || mayBeInFailed(namespace, build))) return true;
  const gateway = gatewayTermOf(selector);
  if (gateway) return gateway.values.some((name) => mayHaveGateway(name, owner, build));
  const values = valuesOf(selector);
  const words = values.join(' ');
  const hasLookAlike = candidates.some((other) => [...other.labels.values()].some((value) => values.includes(value)));
  const isMeantForBuilt = owner.rendering !== undefined || hasLookAlike;

  const mayBeOfChart = build.releases.some((release) => {
    const definition = release.definition.value;
    const isRelated = release === owner.rendering?.release || sharesWord(chartNamesOf(definition).join(' '), words);
    if (!isUncertain(release)) return isRelated && mayCreate(release, kind);
    return isInReach(selector, releaseTargetOf(definition)) && (isRelated || !isMeantForBuilt);
  });
  const text = [words, ...terms.map(({ key }) => key.replace(/^app\.kubernetes\.io\//, ''))].join(' ');
  const mayBeOfOperator = operatedIn(build).some(({ resource, ownName }) => {
    // A Gateway's pods may run beside its controller.
    const isNear = resource.kind === 'Gateway' || isInReach(selector, idOf(resource));
    const isOfTrade = tradeOf(resource).some((word) => text.toLowerCase().includes(word));
    return isNear && (isOfTrade || sharesWord(ownName, words));
  });
  const mayBeUnchecked = namespaces.some((namespace) =>
    mayBeMadeByUnchecked({ kind, namespace, name: words }, owner, build),
  );
  return mayBeOfChart || mayBeOfOperator || mayBeUnchecked;
}

/** In any namespace, since its pods may run beside its controller. */
function mayHaveGateway(name: string, owner: BuiltObject, build: Build): boolean {
  const wanted = { kind: 'Gateway', namespace: ANY_NAMESPACE, name };
  const inventory = inventoryOf(build);
  if (inventory.ofKind(wanted.kind).length === 0 || inventory.mayHold(wanted)) return true;
  const mayBeOfChart = build.releases
    .filter(isUncertain)
    .some(({ definition: { value } }) => nameOf(value) === name || JSON.stringify(value.spec ?? {}).includes(name));
  return mayBeOfChart || mayBeInFailed(wanted.namespace, build) || mayBeMadeByUnchecked(wanted, owner, build);
}

/** An instance is the author's to write, so where Git has one it has all. */
function mayHaveOtherGrafana(owner: BuiltObject, build: Build): boolean {
  const wanted = { kind: 'Grafana', namespace: ANY_NAMESPACE, name: 'grafana' };
  if (inventoryOf(build).ofKind(wanted.kind).length === 0) return true;
  return mayBeInFailed(wanted.namespace, build) || mayBeMadeByUnchecked(wanted, owner, build);
}
