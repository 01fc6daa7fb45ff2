import { annotationBytes, OMITTED_BYTES } from '../engine/annotation-room.js';
import { UPGRADE_OWED } from '../flux/annotations.js';
import type { Reader } from '../flux/view.js';
import { asObject, fluxObject, metadata as metadataShape } from '../flux/views/common.js';
import { gitRepository } from '../flux/views/git-repository.js';
import { helmChart } from '../flux/views/helm-chart.js';
import { helmRelease } from '../flux/views/helm-release.js';
import { imagePolicy } from '../flux/views/image-policy.js';
import { kustomization } from '../flux/views/kustomization.js';
import { ociRepository } from '../flux/views/oci-repository.js';
import type { ResourceKind } from '../kube/resources.js';
import { wantsImages } from '../stamps/images/image-slots.js';
import { PINNED_CHART_LABEL } from '../stamps/pins/chart-hold.js';
import { wantsPin } from '../stamps/pins/pins.js';
import { isSourceKind, originOf } from '../stamps/pins/snapshot.js';
import { type JsonObject, valueAt } from '../syntax/json.js';
import { filterKeys } from '../syntax/keys.js';

const SHAPES: Partial<Record<ResourceKind, Reader<unknown>>> = {
  GitRepository: gitRepository,
  HelmChart: helmChart,
  HelmRelease: helmRelease,
  ImagePolicy: imagePolicy,
  Kustomization: kustomization,
  OCIRepository: ociRepository,
};

const KEPT_ANNOTATION = /^(?:(?:\w+\.)?fluxgate\.dev|reconcile\.fluxcd\.io)\//;
const KEPT_LABELS = [UPGRADE_OWED, PINNED_CHART_LABEL];
// Only the opt-ins read these.
const BULKY_SPEC = ['values', 'patches', 'postBuild'];

/**
 * What the leader keeps of an object. Stamps and rules read metadata and status through the kind's view, so what the
 * view declares is all that they can miss.
 */
export function reduce(kind: ResourceKind, object: JsonObject): JsonObject {
  const whole = asObject(object);
  const metadata = metadataShape.keep(object.metadata ?? {}) as JsonObject;
  const annotations = filterKeys(whole.metadata.annotations, (key) => KEPT_ANNOTATION.test(key));
  if (isSourceKind(kind)) {
    if (!originOf(kind, object)) return { metadata };
    const ownerReferences = valueAt(object.metadata, 'ownerReferences');
    return { metadata: { ...metadata, annotations, labels: whole.metadata.labels, ownerReferences } };
  }

  metadata.annotations = annotations;
  const labels = filterKeys(whole.metadata.labels, (key) => KEPT_LABELS.includes(key));
  if (Object.keys(labels).length > 0) metadata.labels = labels;
  metadata[OMITTED_BYTES] = annotationBytes(whole.metadata.annotations) - annotationBytes(annotations);
  const optedIn = wantsPin(object) || wantsImages(object);
  const spec = optedIn ? object.spec : filterKeys(whole.spec, (key) => !BULKY_SPEC.includes(key));
  const { status } = (SHAPES[kind] ?? fluxObject).keep({ status: object.status }) as JsonObject;
  return { apiVersion: object.apiVersion, kind: object.kind, metadata, spec, status };
}
