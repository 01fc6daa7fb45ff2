import { namespaceOf } from '../../flux/metadata.js';
import { type FieldPath, type JsonObject, listAt, objectAt, stringAt, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { byType, namesAt, podTemplateOf, type Written } from './fields.js';
import { mayEqual, mayShareNamespace } from './inventory.js';
import { ANY_NAMESPACE } from './makers.js';

// Who selects what by its labels. To teach fluxgate a selector, add a row.

interface Row {
  readonly kind: 'Pod' | 'Service';
  /** Of the map of labels. */
  readonly at: FieldPath;
  /** The names of the ports that it needs. */
  readonly ports?: string;
  readonly effect: string;
}

const MATCH_LABELS = ['spec', 'selector', 'matchLabels'];
const UNSCRAPED = 'nothing is scraped';

const rowOf = byType<Row>({
  'Service.': { kind: 'Pod', at: ['spec', 'selector'], ports: 'spec.ports[].targetPort', effect: 'requests fail' },
  'PodDisruptionBudget.policy': { kind: 'Pod', at: MATCH_LABELS, effect: 'it protects nothing' },
  ServiceMonitor: { kind: 'Service', at: MATCH_LABELS, ports: 'spec.endpoints[].port', effect: UNSCRAPED },
  PodMonitor: { kind: 'Pod', at: MATCH_LABELS, ports: 'spec.podMetricsEndpoints[].port', effect: UNSCRAPED },
});

export const SELECTING_KINDS = ['Service', 'PodDisruptionBudget', 'ServiceMonitor', 'PodMonitor'];

// Kubernetes gives these to a pod.
const ADDED_LABEL =
  /^(?:(?:statefulset|apps|batch)\.kubernetes\.io\/|job-name$|controller-|(?:rollouts-)?pod-template-hash$)/;

type Labels = readonly (readonly [key: string, value: string])[];

/** `matchExpressions` are left out, so it errs towards matching. */
export interface Selector extends Omit<Row, 'ports'> {
  readonly labels: Labels;
  readonly namespaces: readonly string[];
  readonly ports: readonly Written[];
}

/** A Service, or the pods of a workload. */
export interface Labelled {
  readonly kind: Row['kind'];
  readonly namespace: string;
  readonly labels: ReadonlyMap<string, string>;
  readonly ports: readonly string[];
  readonly maker: JsonObject;
}

function labelsAt(object: JsonObject, field: FieldPath): Labels {
  const entries = Object.entries(objectAt(object, ...field) ?? {});
  return entries.flatMap(([key, value]) => (typeof value === 'string' ? [[key, value] as const] : []));
}

export const selectorOf = oncePer((object: JsonObject): Selector | undefined => {
  const row = rowOf(object);
  if (!row || stringAt(object, 'spec', 'type') === 'ExternalName') return undefined;
  const labels = labelsAt(object, row.at).filter(([key]) => !ADDED_LABEL.test(key));
  if (labels.length === 0) return undefined;
  const ports = row.ports ? namesAt(object, row.ports).filter(({ name }) => !/^\d+$/.test(name)) : [];
  return { ...row, labels, ports, namespaces: namespacesOf(object) };
});

function namespacesOf(object: JsonObject): string[] {
  const chosen = valueAt(object, 'spec', 'namespaceSelector');
  if (valueAt(chosen, 'any') === true) return [ANY_NAMESPACE];
  const names = listAt(chosen, 'matchNames').filter((name) => typeof name === 'string');
  return names.length > 0 ? names : [namespaceOf(object)];
}

export const labelledBy = oncePer((maker: JsonObject): Labelled | undefined => {
  const template = podTemplateOf(maker);
  if (!template && maker.kind !== 'Service') return undefined;
  const ports = namesAt(
    maker,
    template ? 'spec.containers|initContainers[].ports[].name' : 'spec.ports[].name',
    template,
  );
  return {
    kind: template ? 'Pod' : 'Service',
    namespace: namespaceOf(maker),
    labels: new Map(labelsAt(maker, [...(template ?? []), 'metadata', 'labels'])),
    ports: ports.map(({ name }) => name),
    maker,
  };
});

export function isInReach({ namespaces }: Selector, other: { readonly namespace: string }): boolean {
  return namespaces.some((namespace) => mayShareNamespace(other, { namespace }));
}

/** The selector's labels that the other lacks. */
export function unmatchedIn({ labels }: Selector, other: Labelled): Labels {
  return labels.filter(([key, value]) => !other.labels.has(key) || !mayEqual(other.labels.get(key) ?? '', value));
}

export function selects(selector: Selector, other: Labelled): boolean {
  return selector.kind === other.kind && isInReach(selector, other) && unmatchedIn(selector, other).length === 0;
}
