import { splitApiVersion } from '../../flux/kinds.js';
import { annotationField, annotationOf, namespaceOf } from '../../flux/metadata.js';
import { typeOf } from '../../model/applied.js';
import type { BuiltObject } from '../../model/build.js';
import { type FieldPath, type Json, type JsonObject, stringAt, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import type { Reference } from '../lookup.js';
import { builtInKind, isBuiltInGroup } from '../patches/built-in-kinds.js';
import { addressesIn } from './addresses.js';
import { fieldsAt, namesAt, podTemplateOf, type Written } from './fields.js';
import { ANY_NAMESPACE } from './makers.js';
import { ANNOTATIONS, namerOf, POD, POLICY, type Purpose, type Row } from './namers.js';

/** A field that names another object. */
export interface Link extends Reference {
  readonly purpose: Purpose;
  readonly owner: BuiltObject;
  /** Of the name. */
  readonly field: FieldPath;
  /** What comes of it if the object is missing. */
  readonly effect: string;
  /** The keys, ports or listeners that it needs of the object. */
  readonly parts: readonly Written[];
  /** The part of the field's text that names it. */
  readonly excerpt?: string;
  readonly optional?: boolean;
  readonly isWeak?: boolean;
  /** The entry has no field for a namespace. */
  readonly isLocal?: boolean;
}

const CLUSTER_WIDE = /^(?:Namespace|(?:Gateway|Ingress|Priority|Storage)Class)$|^Cluster.|ClusterIssuer$/;
// Every cluster has these, or a mesh puts them in each namespace.
const GIVEN =
  /^(?:ServiceAccount\/default|Service\/kubernetes|ConfigMap\/(?:kube-root-ca\.crt|istio-ca-.*|openshift-.*))$/;
// Traefik has other providers than Kubernetes.
const OTHER_PROVIDER = /@(?!kubernetescrd$)/;

export const linksOf = oncePer((owner: BuiltObject): readonly Link[] => {
  const { value } = owner;
  const home: Row = { at: 'metadata.namespace', purpose: 'namespace', kind: 'Namespace' };
  const { effect = '', rows = [] } = namerOf(value) ?? (typeOf(value).kind.endsWith('Policy') ? POLICY : {});
  const links = [
    ...[home, ...rows].flatMap((row) => linksBy(row, owner, effect)),
    ...ofPod(owner),
    ...ofAnnotations(owner),
    ...ofAddresses(owner),
  ];
  return links.filter(({ kind, name, namespace, purpose, parts }) => {
    // The AWS controller takes such a backend from an annotation.
    const isAction = parts.some((part) => part.name === 'use-annotation');
    // An object that lacks its namespace has a finding of its own.
    if (!namespaceOf(value) && (purpose !== 'object' || !namespace)) return false;
    // Flux's events take a wildcard, and Istio takes any host.
    const isNoName = name === '*' || (kind === 'Service' && name.includes('.'));
    return kind && !isNoName && !GIVEN.test(`${kind}/${name}`) && !OTHER_PROVIDER.test(name) && !isAction;
  });
});

function linksBy(row: Row, owner: BuiltObject, effect: string, from: FieldPath = []): Link[] {
  const { value } = owner;
  const { purpose = 'object', isWeak } = row;
  return namesAt(value, row.at, from).flatMap(({ name, field }) => {
    const entryField = field.slice(0, -1);
    const entry = valueAt(value, ...entryField);
    if (row.unless?.(owner, entry)) return [];
    const isTyped = field.at(-1) === 'name' && purpose !== 'dependency';
    const kind = (isTyped && stringAt(entry, 'kind')) || (row.kind ?? '');
    const stated = row.crosses ? stringAt(entry, 'namespace') : undefined;
    const namespace = purpose === 'health' ? namespaceChecked(entry) : scoped(kind, name, stated || namespaceOf(value));
    const parts = row.parts ? namesAt(value, row.parts, entryField) : [];
    const optional = valueAt(entry, 'optional') === true;
    return { purpose, owner, field, effect, kind, name, namespace, parts, optional, isWeak, isLocal: !row.crosses };
  });
}

function scoped(kind: string, name: string, namespace: string): string {
  return CLUSTER_WIDE.test(kind) || name.includes('@') ? ANY_NAMESPACE : namespace;
}

/** A health check has no default. kustomize gives a namespace to any custom resource, even to a kind that has none. */
function namespaceChecked(entry: Json | undefined): string {
  const namespace = stringAt(entry, 'namespace') ?? '';
  const { group } = splitApiVersion(stringAt(entry, 'apiVersion') ?? '');
  const builtIn = isBuiltInGroup(group) ? builtInKind(stringAt(entry, 'kind') ?? '') : undefined;
  const isNamespaced = builtIn ? !builtIn.clusterScoped : namespace !== '' || group.endsWith('.toolkit.fluxcd.io');
  return isNamespaced ? namespace : ANY_NAMESPACE;
}

function ofAnnotations(owner: BuiltObject): Link[] {
  const { value } = owner;
  if (value.kind !== 'Ingress' && value.kind !== 'Gateway') return [];
  return ANNOTATIONS.flatMap(({ key, kindIn, effect, ...row }) => {
    const kind = (kindIn && annotationOf(value, kindIn)) || row.kind;
    const names = annotationOf(value, key)?.match(/[^,\s]+/g) ?? [];
    const link = {
      purpose: 'object',
      owner,
      field: annotationField(key),
      effect,
      kind,
      parts: [],
      isLocal: true,
    } as const;
    return names.map((name) => ({ ...link, name, namespace: scoped(kind, name, namespaceOf(value)) }));
  });
}

/** What a chart prints is often for a part that is switched off, so only the author's own texts count. */
function ofAddresses(owner: BuiltObject): Link[] {
  if (owner.rendering || runsNoPod(owner.value)) return [];
  const effect = 'this address does not resolve';
  return addressesIn(owner.value).map((address) => ({
    ...address,
    purpose: 'object',
    owner,
    effect,
    kind: 'Service',
    parts: [],
  }));
}

/** It is switched off, and may well name what is gone. */
export function runsNoPod(workload: JsonObject): boolean {
  return valueAt(workload, 'spec', 'replicas') === 0 || valueAt(workload, 'spec', 'suspend') === true;
}

function ofPod(owner: BuiltObject): Link[] {
  const template = podTemplateOf(owner.value);
  if (!template || runsNoPod(owner.value)) return [];
  const spec = [...template, 'spec'];
  const links = POD.rows.flatMap((row) => linksBy(row, owner, POD.effect, spec));
  return links.flatMap((link) => (link.field[spec.length] === 'volumes' ? asMounted(link, spec) : link));
}

/** The kubelet passes over a volume that nothing mounts, and a `subPath` is a key unless `items` rename those. */
function asMounted(link: Link, spec: FieldPath): Link[] {
  const { value } = link.owner;
  const volume = stringAt(value, ...link.field.slice(0, spec.length + 2), 'name');
  const isReplaced = namesAt(value, 'spec.volumeClaimTemplates[].metadata.name').some(({ name }) => name === volume);
  if (isReplaced) return [];
  if (link.kind === 'PersistentVolumeClaim') return [link];

  const all = fieldsAt(value, 'containers|initContainers[].volumeMounts[]', spec);
  const mounts = all.filter((mount) => stringAt(value, ...mount, 'name') === volume);
  if (mounts.length === 0) return [];
  if (link.parts.length > 0 || link.field.includes('projected')) return [link];
  return [{ ...link, parts: mounts.flatMap((mount) => namesAt(value, 'subPath', mount)) }];
}
