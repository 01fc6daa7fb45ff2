import { typeOf } from '../../model/applied.js';
import { holdsPlaceholder } from '../../model/build.js';
import { fieldChanges } from '../../syntax/field-changes.js';
import { childrenOf } from '../../syntax/json-tree.js';
import { type FieldPath, isObject, type Json, type JsonObject, objectAt, valueAt } from '../../syntax/json.js';
import { amountOf } from '../../syntax/quantity.js';

// The fields that the API server refuses to change, by group and kind.
const SELECTOR = 'spec.selector';
const IMMUTABLE: Readonly<Partial<Record<string, string>>> = {
  'apps/Deployment': SELECTOR,
  'apps/DaemonSet': SELECTOR,
  'apps/ReplicaSet': SELECTOR,
  'apps/StatefulSet': `${SELECTOR} spec.volumeClaimTemplates spec.serviceName spec.podManagementPolicy`,
  'batch/Job': `${SELECTOR} spec.template spec.completionMode`,
  'rbac.authorization.k8s.io/RoleBinding': 'roleRef',
  'rbac.authorization.k8s.io/ClusterRoleBinding': 'roleRef',
  '/Secret': 'type',
  '/Service': 'spec.clusterIP',
  '/PersistentVolumeClaim': 'spec.storageClassName spec.accessModes spec.volumeMode spec.volumeName',
  '/PersistentVolume': 'spec.nfs spec.hostPath.path spec.local.path spec.csi.driver spec.csi.volumeHandle',
  'storage.k8s.io/StorageClass': 'provisioner parameters reclaimPolicy volumeBindingMode',
  'apiextensions.k8s.io/CustomResourceDefinition': 'spec.scope',
  'scheduling.k8s.io/PriorityClass': 'value',
  'networking.k8s.io/IngressClass': 'spec.controller',
};

// To write a default out, or to leave it out, changes nothing.
const DEFAULTS: Readonly<Partial<Record<string, readonly Json[]>>> = {
  apiGroup: ['rbac.authorization.k8s.io'],
  apiVersion: ['v1'],
  completionMode: ['NonIndexed'],
  defaultMode: [420],
  dnsPolicy: ['ClusterFirst'],
  imagePullPolicy: ['IfNotPresent', 'Always'],
  kind: ['PersistentVolumeClaim'],
  podManagementPolicy: ['OrderedReady'],
  protocol: ['TCP'],
  reclaimPolicy: ['Delete'],
  schedulerName: ['default-scheduler'],
  terminationGracePeriodSeconds: [30],
  terminationMessagePath: ['/dev/termination-log'],
  terminationMessagePolicy: ['File'],
  type: ['Opaque'],
  volumeBindingMode: ['Immediate'],
  volumeMode: ['Filesystem'],
};
// The cluster fills these in, and the value that it chose may be the one that is now written.
const FILLED_IN = ['spec.clusterIP', 'spec.storageClassName', 'spec.volumeName'];

const QUANTITY_KEY = /^(?:cpu|memory|storage|ephemeral-storage|sizeLimit)$/;

export interface ImmutableChange {
  /** The immutable field, as `spec.selector`. */
  readonly name: string;
  /** The first thing within it that changes. */
  readonly field: FieldPath;
}

export function immutableChanges(before: JsonObject, after: JsonObject): ImmutableChange[] {
  const { group, kind } = typeOf(after);
  const isSealed = group === '' && before.immutable === true;
  const names = [
    ...(IMMUTABLE[`${group}/${kind}`]?.split(' ') ?? []),
    ...(isSealed ? ['data', 'binaryData', 'immutable'] : []),
  ];
  const [old, object] = [before, after].map(withStringData);
  return names.flatMap((name) => {
    const path = name.split('.');
    const [was, is] = [old, object].map((side) =>
      name === 'data' ? valueAt(side, name) : withoutEmpty(valueAt(side, ...path)),
    );
    if (FILLED_IN.includes(name) && (is === undefined || (was === undefined && is !== 'None'))) return [];
    if (kind === 'Service' && [old, object].some((side) => valueAt(side, 'spec', 'type') === 'ExternalName')) return [];
    const change = fieldChanges({ [name]: was }, { [name]: is }).find(({ field, before, after }) => {
      const key = field.length > 1 ? field.at(-1) : path.at(-1);
      return !holdsPlaceholder([before, after]) && !meansTheSame(before, after, name === 'data' ? '' : String(key));
    });
    return change ? { name, field: [...path, ...change.field.slice(1)] } : [];
  });
}

function withStringData(value: JsonObject): JsonObject {
  const encoded = childrenOf(value.stringData).map(([key, text]) => [
    key,
    typeof text === 'string' && !holdsPlaceholder(text) ? Buffer.from(text).toString('base64') : text,
  ]);
  return { ...value, data: { ...objectAt(value, 'data'), ...(Object.fromEntries(encoded) as JsonObject) } };
}

/** Go cannot tell an empty field from an absent one. */
function withoutEmpty(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => withoutEmpty(item) ?? null) : undefined;
  if (!isObject(value)) return value === null || value === false || value === '' ? undefined : value;
  const entries = Object.entries(value).map(([key, item]) => [key, withoutEmpty(item)] as const);
  const kept = entries.filter(([, item]) => item !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function meansTheSame(before: Json | undefined, after: Json | undefined, key: string): boolean {
  if (before === undefined || after === undefined) return DEFAULTS[key]?.includes(before ?? after ?? null) ?? false;
  return QUANTITY_KEY.test(key) && amountOf(before) !== undefined && amountOf(before) === amountOf(after);
}
