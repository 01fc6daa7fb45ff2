import { namespaceOf } from '../../flux/metadata.js';
import { type FieldPath, type JsonObject, listAt, objectAt, stringAt, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { byType, fieldsAt, namesAt, podTemplateOf, type Written } from './fields.js';
import { mayEqual, mayShareNamespace } from './inventory.js';
import { ANY_NAMESPACE } from './makers.js';

// Who selects what by its labels. To teach fluxgate a selector, add a row.

interface Row {
  readonly kind: 'Pod' | 'Service' | 'Grafana';
  /** Of the map of labels. */
  readonly at: FieldPath;
  /** The names of the ports that it needs. */
  readonly ports?: string;
  /** Charts print it for parts that are switched off. */
  readonly skipsCharts?: boolean;
  readonly effect: string;
}

const MATCH_LABELS = ['spec', 'selector', 'matchLabels'];
const UNSCRAPED = 'nothing is scraped';

const rowOf = byType<Row>({
  'Service.': { kind: 'Pod', at: ['spec', 'selector'], ports: 'spec.ports[].targetPort', effect: 'requests fail' },
  'PodDisruptionBudget.policy': { kind: 'Pod', at: MATCH_LABELS, effect: 'it protects nothing' },
  'NetworkPolicy.networking.k8s.io': {
    kind: 'Pod',
    at: ['spec', 'podSelector', 'matchLabels'],
    effect: 'it applies to nothing',
    skipsCharts: true,
  },
  'ServiceMonitor VMServiceScrape': {
    kind: 'Service',
    at: MATCH_LABELS,
    ports: 'spec.endpoints[].port',
    effect: UNSCRAPED,
  },
  'PodMonitor VMPodScrape': {
    kind: 'Pod',
    at: MATCH_LABELS,
    ports: 'spec.podMetricsEndpoints[].port',
    effect: UNSCRAPED,
  },
  'GrafanaDashboard GrafanaDatasource GrafanaFolder': {
    kind: 'Grafana',
    at: ['spec', 'instanceSelector', 'matchLabels'],
    effect: 'none imports it',
    skipsCharts: true,
  },
});

export const SELECTING_KINDS = [
  'Service',
  'PodDisruptionBudget',
  'NetworkPolicy',
  'ServiceMonitor',
  'PodMonitor',
  'VMServiceScrape',
  'VMPodScrape',
  'GrafanaDashboard',
  'GrafanaDatasource',
  'GrafanaFolder',
];

// Kubernetes gives these to a pod.
const ADDED_LABEL =
  /^(?:(?:statefulset|apps|batch)\.kubernetes\.io\/|job-name$|controller-|(?:rollouts-)?pod-template-hash$)/;

// Controllers give these to the pods and the Service that they make for a Gateway.
const GATEWAY_LABEL = /^(?:gateway\.networking\.k8s\.io\/|istio\.io\/|gateway\.envoyproxy\.io\/owning-)gateway-name$/;

/** A label that must be there. */
export interface Term {
  readonly key: string;
  /** One of these; any, if there is none. */
  readonly values: readonly string[];
  readonly field: FieldPath;
}

/** `NotIn` and `DoesNotExist` are left out, so it errs towards matching. */
export interface Selector extends Omit<Row, 'ports'> {
  readonly terms: readonly Term[];
  readonly namespaces: readonly string[];
  readonly ports: readonly Written[];
}

/** A Service, a Grafana, or the pods of a workload. */
export interface Labelled {
  readonly kind: Row['kind'];
  readonly namespace: string;
  readonly labels: ReadonlyMap<string, string>;
  readonly ports: readonly string[];
  readonly maker: JsonObject;
}

function labelsAt(object: JsonObject, field: FieldPath): (readonly [key: string, value: string])[] {
  const entries = Object.entries(objectAt(object, ...field) ?? {});
  return entries.flatMap(([key, value]) => (typeof value === 'string' ? [[key, value] as const] : []));
}

function termsAt(object: JsonObject, at: FieldPath): Term[] {
  const labels = labelsAt(object, at).map(([key, value]) => ({ key, values: [value], field: [...at, key] }));
  const expressions = fieldsAt(object, 'matchExpressions[]', at.slice(0, -1)).filter((field) =>
    /^(?:In|Exists)$/.test(stringAt(object, ...field, 'operator') ?? ''),
  );
  const termAt = (field: FieldPath): Term => ({
    key: stringAt(object, ...field, 'key') ?? '',
    values: listAt(object, ...field, 'values').filter((value) => typeof value === 'string'),
    field,
  });
  return [...labels, ...expressions.map(termAt)];
}

export const selectorOf = oncePer((object: JsonObject): Selector | undefined => {
  const row = rowOf(object);
  if (!row || stringAt(object, 'spec', 'type') === 'ExternalName') return undefined;
  const terms = termsAt(object, row.at).filter(({ key }) => !ADDED_LABEL.test(key));
  if (terms.length === 0) return undefined;
  const ports = row.ports ? namesAt(object, row.ports).filter(({ name }) => !/^\d+$/.test(name)) : [];
  return { ...row, terms, ports, namespaces: namespacesOf(object) };
});

function namespacesOf(object: JsonObject): string[] {
  const chosen = valueAt(object, 'spec', 'namespaceSelector');
  if (valueAt(chosen, 'any') === true || valueAt(object, 'spec', 'allowCrossNamespaceImport') === true)
    return [ANY_NAMESPACE];
  const names = listAt(chosen, 'matchNames').filter((name) => typeof name === 'string');
  return names.length > 0 ? names : [namespaceOf(object)];
}

export const labelledBy = oncePer((maker: JsonObject): Labelled | undefined => {
  const template = podTemplateOf(maker);
  const kind = template ? 'Pod' : maker.kind;
  if (kind !== 'Service' && kind !== 'Grafana' && (kind !== 'Pod' || !template)) return undefined;
  const ports = namesAt(
    maker,
    template ? 'spec.containers|initContainers[].ports[].name' : 'spec.ports[].name',
    template,
  );
  return {
    kind,
    namespace: namespaceOf(maker),
    labels: new Map(labelsAt(maker, [...(template ?? []), 'metadata', 'labels'])),
    ports: ports.map(({ name }) => name),
    maker,
  };
});

export function isInReach({ namespaces }: Selector, other: { readonly namespace: string }): boolean {
  return namespaces.some((namespace) => mayShareNamespace(other, { namespace }));
}

export function valuesOf({ terms }: Selector): string[] {
  return terms.flatMap(({ values }) => values);
}

/** The label by which it asks for what belongs to a Gateway of some name. */
export function gatewayTermOf({ terms }: Selector): Term | undefined {
  return terms.find(({ key, values }) => GATEWAY_LABEL.test(key) && values.length > 0);
}

export function unmatchedIn({ terms }: Selector, { labels }: Labelled): Term[] {
  return terms.filter(({ key, values }) => {
    const held = labels.get(key);
    return held === undefined || (values.length > 0 && !values.some((value) => mayEqual(held, value)));
  });
}

export function selects(selector: Selector, other: Labelled): boolean {
  return selector.kind === other.kind && isInReach(selector, other) && unmatchedIn(selector, other).length === 0;
}
