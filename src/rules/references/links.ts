import { splitApiVersion } from '../../flux/kinds.js';
import { annotationField, annotationOf, namespaceOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { typeOf } from '../../model/applied.js';
import type { BuiltObject } from '../../model/build.js';
import { type FieldPath, type Json, type JsonObject, stringAt, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import type { Reference } from '../lookup.js';
import { builtInKind, isBuiltInGroup } from '../patches/built-in-kinds.js';
import { addressesIn } from './addresses.js';
import { fieldsAt, namesAt, podTemplateOf, type Written } from './fields.js';
import { annotationRowsOf } from './in-annotations.js';
import { dataNamedIn } from './in-specs.js';
import { namedInValues } from './in-values.js';
import { ANY_NAMESPACE } from './makers.js';
import { namerOf, POD, POLICY, type Purpose, type Row } from './namers.js';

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
  /** It is among a release's values. Where the chart is rendered, what that prints counts in its place. */
  readonly isInValues?: boolean;
}

const CLUSTER_WIDE = /^(?:Namespace|PersistentVolume)$|.Class$|^Cluster.|ClusterIssuer$/;
// The kinds of these groups have a namespace, unless their name says otherwise.
const NAMESPACED_GROUP =
  /\.toolkit\.fluxcd\.io$|^(?:ceph\.rook\.io|postgresql\.cnpg\.io|cert-manager\.io|external-secrets\.io|gateway\.networking\.k8s\.io|monitoring\.coreos\.com|volsync\.backube)$/;
// Every cluster has these, or a mesh puts them in each namespace.
const GIVEN =
  /^(?:ServiceAccount\/default|Service\/kubernetes|ConfigMap\/(?:kube-root-ca\.crt|istio-ca-.*|openshift-.*)|PriorityClass\/system-.*)$/;
// Traefik has other providers than Kubernetes.
const OTHER_PROVIDER = /@(?!kubernetescrd$)/;

export const linksOf = oncePer((owner: BuiltObject): readonly Link[] => {
  const { value } = owner;
  const home: Row = { at: 'metadata.namespace', purpose: 'namespace', kind: 'Namespace' };
  const { effect = '', rows = [] } = namerOf(value) ?? (typeOf(value).kind.endsWith('Policy') ? POLICY : {});
  const listed = [home, ...rows].flatMap((row) => linksBy(row, owner, effect));
  const links = [
    ...listed,
    ...ofSpec(owner).filter((link) => !listed.some(({ field }) => field.join() === link.field.join())),
    ...ofValues(owner),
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
  return namesAt(owner.value, row.at, from).flatMap((written) => linkAt(written, row, owner, effect) ?? []);
}

function linkAt({ name, field }: Written, row: Omit<Row, 'at'>, owner: BuiltObject, effect: string): Link | undefined {
  const { value } = owner;
  const { purpose = 'object', isWeak } = row;
  const entryField = field.slice(0, -1);
  const entry = valueAt(value, ...entryField);
  if (row.unless?.(owner, entry)) return undefined;
  const isTyped = field.at(-1) === 'name' && purpose !== 'dependency';
  const kind = (isTyped && stringAt(entry, 'kind')) || (row.kind ?? '');
  const stated = row.crosses ? stringAt(entry, 'namespace') : undefined;
  const home = stated || homeOf(value, field);
  const namespace = purpose === 'health' ? namespaceChecked(entry) : scoped(kind, name, home);
  const parts = row.parts ? namesAt(value, row.parts, entryField) : [];
  const optional = valueAt(entry, 'optional') === true;
  return { purpose, owner, field, effect, kind, name, namespace, parts, optional, isWeak, isLocal: !row.crosses };
}

/** Where a name without a namespace is looked for. An operator decides that for a kind that has none. */
function homeOf(owner: JsonObject, field: FieldPath): string {
  if (owner.kind === 'HelmRelease' && field[1] === 'values') return releaseTargetOf(owner).namespace;
  return CLUSTER_WIDE.test(typeOf(owner).kind) ? ANY_NAMESPACE : namespaceOf(owner);
}

function ofValues(owner: BuiltObject): Link[] {
  return namedInValues(owner.value).flatMap(({ row, ...written }) => {
    const link = linkAt(written, row, owner, row.effect ?? POD.effect);
    return link ? { ...link, isInValues: true } : [];
  });
}

/** Operators also make what such a field names, so it is weak. */
function ofSpec(owner: BuiltObject): Link[] {
  return dataNamedIn(owner.value).flatMap(({ kind, field }) => {
    const row = { at: 'name', kind, crosses: true, parts: 'key', isWeak: true };
    return linksBy(row, owner, `the ${typeOf(owner.value).kind} cannot read it`, field);
  });
}

function scoped(kind: string, name: string, namespace: string): string {
  return CLUSTER_WIDE.test(kind) || name.includes('@') ? ANY_NAMESPACE : namespace;
}

/** A health check has no default. kustomize gives a namespace to any custom resource, even to a kind that has none. */
function namespaceChecked(entry: Json | undefined): string {
  const namespace = stringAt(entry, 'namespace') ?? '';
  const { group } = splitApiVersion(stringAt(entry, 'apiVersion') ?? '');
  const kind = stringAt(entry, 'kind') ?? '';
  const builtIn = isBuiltInGroup(group) ? builtInKind(kind) : undefined;
  const isKnownToBe = NAMESPACED_GROUP.test(group) && !CLUSTER_WIDE.test(kind);
  const isNamespaced = builtIn ? !builtIn.clusterScoped : namespace !== '' || isKnownToBe;
  return isNamespaced ? namespace : ANY_NAMESPACE;
}

function ofAnnotations(owner: BuiltObject): Link[] {
  const { value } = owner;
  return (annotationRowsOf(value) ?? []).flatMap(({ key, kindIn, effect, isWeak, ...row }) => {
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
      isWeak,
    } as const;
    return names.map((name) => ({ ...link, name, namespace: scoped(kind, name, namespaceOf(value)) }));
  });
}

/** What a chart prints is often for a part that is switched off, so only the author's own texts count. */
function ofAddresses(owner: BuiltObject): Link[] {
  if (owner.rendering || runsNoPod(owner.value)) return [];
  return addressesIn(owner.value).map(({ namespace, port, isShort, ...address }) => ({
    ...address,
    purpose: 'object',
    owner,
    effect: 'this address does not resolve',
    kind: 'Service',
    namespace: namespace ?? homeOf(owner.value, address.field),
    parts: port ? [{ name: port, field: address.field }] : [],
    isWeak: isShort,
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
