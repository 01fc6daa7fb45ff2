import { isDeepStrictEqual } from 'node:util';
import { kindOf } from '../../flux/kinds.js';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { type BuiltObject, PLACEHOLDER } from '../../model/build.js';
import { formatId } from '../../model/object-id.js';
import { CLAIM } from '../../rules/references/claim-unused.js';
import { HASH_SUFFIX } from '../../rules/references/clues.js';
import { type Declared, declaredBy } from '../../rules/references/declared.js';
import { GRANT } from '../../rules/references/grant-missing.js';
import { mayShareNamespace } from '../../rules/references/inventory.js';
import { linksOf } from '../../rules/references/links.js';
import { isOperated } from '../../rules/references/operators.js';
import { hasReplicasReset } from '../../rules/references/replicas-autoscaled.js';
import {
  gatewayTermOf,
  isInReach,
  type Labelled,
  labelledBy,
  SELECTING_KINDS,
  type Selector,
  selectorOf,
  selects,
  valuesOf,
} from '../../rules/references/selectors.js';
import { type JsonObject, valueAt } from '../../syntax/json.js';
import { startsOf } from '../cluster/outline.js';
import type { Difference } from './differences.js';
import { type Candidate, type Question, whoMakes } from './question.js';

// Who may still name or select what a change takes away. An edit that takes nothing away asks nothing.

// Only objects in their own namespace name these.
const LOCAL_KINDS = ['ConfigMap', 'Secret', 'PersistentVolumeClaim', 'ServiceAccount', 'Deployment', 'StatefulSet'];
// Nothing that a chart renders names these.
const UNNAMED_KIND = /Binding$|Policy$|Monitor$|Rule$|Job$|^(?:Ingress|Namespace|Kustomization|Helm.*)$|Repository$/;
const AUTOSCALERS = ['HorizontalPodAutoscaler', 'ScaledObject'];

export function questionsOnLosses(difference: Difference): Question[] {
  return [
    ...lostBy(difference).map(whoNeeds),
    ...onMaker(difference),
    ...onLabels(difference),
    ...onReplicas(difference),
    ...onClaims(difference),
    ...onGrant(difference),
  ];
}

/** What is gone, or has lost a key, a port or a listener. */
export function lostBy({ before, after }: Difference): Declared[] {
  const kept = new Map((after ? declaredBy(after.value) : []).map((one) => [formatId(one), one]));
  const hasLost = (old: Declared): boolean => {
    const fresh = kept.get(formatId(old));
    if (!fresh) return true;
    const listenersOf = ({ maker }: Declared): unknown => valueAt(maker, 'spec', 'listeners');
    if (old.kind === 'Gateway') return !isDeepStrictEqual(listenersOf(old), listenersOf(fresh));
    const names = fresh.parts?.map(({ name }) => name);
    return names !== undefined && (old.parts?.some(({ name }) => !names.includes(name)) ?? true);
  };
  // Only kustomize writes a name with a hash, and that is an edit of its own.
  const named = (before ? declaredBy(before.value) : []).filter(
    ({ kind, name }) => !UNNAMED_KIND.test(kind) && !HASH_SUFFIX.test(name),
  );
  return named.filter(hasLost);
}

/** A chart takes a name from its values, or makes it from the release's. */
function whoNeeds(lost: Declared): Question {
  const [name = '', rest] = lost.name.split(PLACEHOLDER);
  const isNamed = ({ outline: { text } }: Candidate): boolean =>
    rest === undefined ? text.mayName(name) : text.includes(name);
  const mayDerive = ({ outline }: Candidate): boolean =>
    outline.mayMakeKind('HelmRelease') && startsOf(name).some((start) => outline.text.mayName(start));
  const isNear = ({ definition }: Candidate): boolean =>
    !LOCAL_KINDS.includes(lost.kind) || mayShareNamespace(lost, releaseTargetOf(definition));
  return {
    key: `needs ${formatId(lost)}`,
    kustomization: (candidate) => isNamed(candidate) || mayDerive(candidate),
    release: (candidate) => isNear(candidate) && (isNamed(candidate) || mayPrint(candidate, name)),
  };
}

/** In an object of any kind. */
function mayPrint({ outline }: Candidate, name: string): boolean {
  return outline.mayMake({ kind: '', namespace: '', name });
}

/** What a chart or an operator made unseen has its name in it. */
function onMaker({ before, after }: Difference): Question[] {
  if (!before || after || !(kindOf(before.value) === 'HelmRelease' || isOperated(before.value))) return [];
  const name = nameOf(before.value);
  const mentions = ({ outline }: Candidate): boolean => outline.text.includes(name);
  return [{ key: `mentions ${name}`, kustomization: mentions, release: mentions }];
}

/** Who mounts a new claim, and who makes one that is no longer mounted. */
function onClaims({ before, after }: Difference): Question[] {
  if (!before) return after?.value.kind === CLAIM && !after.rendering ? declaredBy(after.value).map(whoNeeds) : [];
  const [old = [], fresh = []] = [before, after].map(
    (side) => side && linksOf(side).filter(({ kind }) => kind === CLAIM),
  );
  return old.filter((link) => !fresh.some(({ name }) => name === link.name)).map(whoMakes);
}

function onGrant({ before }: Difference): Question[] {
  if (before?.value.kind !== GRANT) return [];
  const namespace = namespaceOf(before.value);
  const crosses = ({ outline: { text } }: Candidate): boolean =>
    /backendRef|certificateRefs/.test(text.whole) && text.mayName(namespace);
  return [{ key: `crosses to ${namespace}`, kustomization: crosses, release: crosses }];
}

function onLabels({ before, after }: Difference): Question[] {
  const old = before && labelledBy(before.value);
  if (!old) return [];
  const fresh = after && labelledBy(after.value);
  const hasPorts = old.ports.every((port) => fresh?.ports.includes(port));
  const lost = [...old.labels].filter(([key, value]) => !hasPorts || fresh?.labels.get(key) !== value);
  return lost.map(([key, value]) => whoSelects(key, value));
}

function whoSelects(key: string, value: string): Question {
  const hasLabel = ({ outline: { text } }: Candidate): boolean =>
    /selector/i.test(text.whole) && text.includes(key) && (text.mayName(value) || text.includes('Exists'));
  const maySelect = ({ outline }: Candidate): boolean =>
    [...SELECTING_KINDS, 'HelmRelease'].some((kind) => outline.mayMakeKind(kind));
  return { key: `selects ${key}=${value}`, kustomization: (one) => maySelect(one) && hasLabel(one), release: hasLabel };
}

function onReplicas({ before, after }: Difference): Question[] {
  if (!after) return [];
  const driftOf = ({ value }: BuiltObject): unknown => [
    valueAt(value, 'spec', 'driftDetection'),
    valueAt(value, 'spec', 'ignore'),
  ];
  const isStricter = before !== undefined && !isDeepStrictEqual(driftOf(before), driftOf(after));
  if (!isStricter && (!hasReplicasReset(after) || (before && hasReplicasReset(before)))) return [];
  const name = isStricter ? '' : nameOf(after.value);
  const scales = ({ outline: { text } }: Candidate): boolean =>
    AUTOSCALERS.some((kind) => text.includes(kind)) && text.mayName(name);
  return [{ key: `scales ${name}`, kustomization: scales, release: scales }];
}

/** Who has what a new or edited selector looks for, unless that is built already. */
export function questionsOnSelectors(differences: readonly Difference[], built: readonly JsonObject[]): Question[] {
  const selectors = differences.flatMap(({ before, after }) => {
    const [old, fresh] = [before, after].map((side) => side && selectorOf(side.value));
    return fresh && !isDeepStrictEqual(old, fresh) ? fresh : [];
  });
  const labelled: Labelled[] = selectors.length > 0 ? built.flatMap((value) => labelledBy(value) ?? []) : [];
  return selectors.filter((selector) => !labelled.some((other) => selects(selector, other))).map(whoIsSelected);
}

function whoIsSelected(selector: Selector): Question {
  const values = valuesOf(selector);
  const isForGateway = gatewayTermOf(selector) !== undefined;
  return {
    key: `is selected ${JSON.stringify([selector.namespaces, selector.terms])}`,
    kustomization: ({ outline }) =>
      selector.kind === 'Grafana'
        ? outline.mayMakeKind(selector.kind)
        : values.some((value) => outline.text.mayName(value)) || (isForGateway && outline.mayMakeKind('Gateway')),
    release: ({ definition }) => selector.kind !== 'Grafana' && isInReach(selector, releaseTargetOf(definition)),
  };
}
