import { annotationBytes, OMITTED_BYTES } from '../engine/annotation-room.js';
import type { ResourceKind } from '../kube/resources.js';
import { wantsImages } from '../stamps/images/image-slots.js';
import { wantsPin } from '../stamps/pins/pins.js';
import { isSourceKind, originOf } from '../stamps/pins/snapshot.js';
import { type Json, type JsonObject, listAt, objectAt, valueAt } from '../syntax/json.js';

const IDENTITY = ['name', 'namespace', 'uid', 'resourceVersion', 'generation', 'deletionTimestamp'];
const KEPT_ANNOTATION = /^(?:(?:\w+\.)?fluxgate\.dev|reconcile\.fluxcd\.io)\//;
const BULKY_SPEC = ['values', 'patches', 'postBuild'];
const HISTORY = [
  'version',
  'status',
  'action',
  'lastDeployed',
  'name',
  'namespace',
  'chartVersion',
  'firstDeployed',
  'testHooks',
  'ociDigest',
];
const STATUS = [
  'observedGeneration',
  'lastHandledReconcileAt',
  'lastReleaseRevision',
  'lastAttemptedGeneration',
  'lastAttemptedRevision',
  'lastAttemptedReleaseAction',
  'lastHandledForceAt',
  'lastHandledResetAt',
  'lastAppliedRevision',
  'observedChartName',
  'installFailures',
  'upgradeFailures',
  'storageNamespace',
  'observedPostRenderersDigest',
  'observedSourceArtifactRevision',
  'latestRef',
  'latestImage',
];

/** What the leader keeps of an object: all that a stamp or a rule across objects reads, in the object's own shape. */
export function reduce(kind: ResourceKind, object: JsonObject): JsonObject {
  const metadata = pick(object.metadata, IDENTITY);
  const annotations = filter(valueAt(object, 'metadata', 'annotations'), (key) => KEPT_ANNOTATION.test(key));
  if (isSourceKind(kind)) {
    if (!originOf(kind, object)) return { metadata };
    return { metadata: { ...metadata, annotations, ...pick(object.metadata, ['labels', 'ownerReferences']) } };
  }
  metadata[OMITTED_BYTES] = annotationBytes(objectAt(object, 'metadata', 'annotations')) - annotationBytes(annotations);
  const whole = wantsPin(object) || wantsImages(object);
  return {
    apiVersion: object.apiVersion,
    kind: object.kind,
    metadata: { ...metadata, annotations },
    spec: whole ? object.spec : filter(object.spec, (key) => !BULKY_SPEC.includes(key)),
    status: reduceStatus(object),
  };
}

function reduceStatus(object: JsonObject): JsonObject {
  const status = pick(object.status, STATUS);
  const lists = {
    conditions: listAt(object, 'status', 'conditions').map((condition) =>
      pick(condition, ['type', 'status', 'reason']),
    ),
    includedArtifacts: listAt(object, 'status', 'includedArtifacts').map((artifact) =>
      pick(artifact, ['digest', 'lastUpdateTime']),
    ),
    history: listAt(object, 'status', 'history').map((entry) => pick(entry, HISTORY)),
  };
  for (const [key, list] of Object.entries(lists)) if (list.length > 0) status[key] = list;
  const artifact = objectAt(object, 'status', 'artifact');
  if (artifact) status.artifact = pick(artifact, ['revision', 'digest', 'lastUpdateTime']);
  return status;
}

function pick(object: Json | undefined, keys: readonly string[]): JsonObject {
  return filter(object, (key) => keys.includes(key));
}

function filter(object: Json | undefined, keeps: (key: string) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(objectAt(object) ?? {}).filter(([key]) => keeps(key)));
}
