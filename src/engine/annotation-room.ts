import {
  BUILT_FROM,
  DECISIONS,
  FORCE_AT,
  IMAGES,
  IMAGES_SEEN,
  INCLUDE_DIGEST,
  INCLUDES_SEEN,
  PINNED_VALUES,
  POST_RENDER_STRATEGY,
  POST_RENDERERS_DIGEST,
  POST_RENDERERS_SEEN,
  REQUESTED_AT,
  RESET_AT,
  SUSPENSION,
  UPGRADE_FAILED,
  UPGRADE_OWED,
} from '../flux/annotations.js';
import type { Kind } from '../flux/kinds.js';
import { annotationField, annotationOf } from '../flux/metadata.js';
import { asObject } from '../flux/views/common.js';
import { Draft } from '../model/draft.js';
import type { Finding, Severity } from '../model/finding.js';
import type { ReviewRequest } from '../model/request.js';
import { asStored } from '../model/stamp.js';
import { type JsonObject, numberAt } from '../syntax/json.js';

// The API server's limit on keys and values together. It answers more with 422, on which a Kustomization with
// `force` deletes the object.
const MAX_ANNOTATION_BYTES = 256 * 1024;
const WAY_OUT = 'shorten one, or apply server-side, which needs no copy of the object in an annotation';

/** In `metadata` of the leader's copy of an object: the size of the annotations that the copy leaves out. */
export const OMITTED_BYTES = 'omittedAnnotationBytes';

/** What opt-ins record. Without it, Git's next apply undoes them. */
export const OPT_IN_STATE = [IMAGES, PINNED_VALUES];
const AUTOMATIC_STATE = [
  POST_RENDERERS_DIGEST,
  POST_RENDERERS_SEEN,
  INCLUDE_DIGEST,
  BUILT_FROM,
  UPGRADE_OWED,
  UPGRADE_FAILED,
  INCLUDES_SEEN,
  POST_RENDER_STRATEGY,
  IMAGES_SEEN,
  DECISIONS,
];

/** What cannot be made again, and so never gives way. A chart's record tells its releases of a rebuild. */
export function lastingStateOf(kind: Kind): readonly string[] {
  return kind === 'HelmChart' ? [BUILT_FROM] : OPT_IN_STATE;
}

export function annotationBytes(annotations: JsonObject | undefined): number {
  let bytes = 0;
  for (const [key, value] of Object.entries(annotations ?? {})) {
    bytes += Buffer.byteLength(key) + (typeof value === 'string' ? Buffer.byteLength(value) : 0);
  }
  return bytes;
}

export function annotationsFit(object: JsonObject): boolean {
  const omitted = numberAt(object, 'metadata', OMITTED_BYTES) ?? 0;
  return omitted + annotationBytes(asObject(object).metadata.annotations) <= MAX_ANNOTATION_BYTES;
}

/**
 * An apply or a patch arrives with the stored stamps merged in, so those alone can take it past the limit. They are
 * removed here, an opt-in's last, and each stamp then puts back what fits. Undefined when the writer's own
 * annotations are too large.
 */
export function makeRoom(object: JsonObject): Draft | undefined {
  const draft = new Draft(object);
  if (annotationsFit(object)) return draft;

  const tokens = [REQUESTED_AT, FORCE_AT, RESET_AT].filter((key) => draft.annotation(key)?.startsWith('fluxgate-'));
  for (const keys of [[...AUTOMATIC_STATE, ...tokens], [SUSPENSION], OPT_IN_STATE]) {
    for (const key of keys) draft.annotate(key, undefined);
    if (annotationsFit(draft.object)) return draft;
  }
  return undefined;
}

/**
 * For a write that must pass, though it leaves no room for the lasting state. The writer's annotations that grew most
 * stay as they were stored, until that state fits.
 */
export function takeRoom(request: ReviewRequest, stamp: string): { draft: Draft; findings: Finding[] } {
  const { kind, object, oldObject } = request;
  const draft = new Draft(object);
  for (const key of [...AUTOMATIC_STATE, SUSPENSION]) draft.annotate(key, undefined);
  draft.apply(asStored(request, ...lastingStateOf(kind)));

  const bytesIn = (source: unknown, key: string): number => {
    const value = annotationOf(source, key);
    return value === undefined ? 0 : annotationBytes({ [key]: value });
  };
  const growth = Object.keys(asObject(draft.object).metadata.annotations ?? {})
    .map((key) => ({ key, bytes: bytesIn(draft.object, key) - bytesIn(oldObject, key) }))
    .sort((one, other) => other.bytes - one.bytes);

  const findings: Finding[] = [];
  let excess = annotationBytes(asObject(draft.object).metadata.annotations) - MAX_ANNOTATION_BYTES;
  for (const { key, bytes } of growth) {
    if (excess <= 0) break;
    draft.apply(asStored(request, key));
    excess -= bytes;
    const message = `annotations may hold 256 KiB, so this one stays as it was, to keep what fluxgate holds; ${WAY_OUT}`;
    findings.push({ rule: stamp, severity: 'warn', field: annotationField(key), message });
  }
  return { draft, findings };
}

export function noRoom(rule: string, severity: Severity): Finding {
  const outcome = severity === 'deny' ? 'there is no room for what this stamp holds' : 'this stamp is left out';
  const message = `annotations may hold 256 KiB, so ${outcome}; ${WAY_OUT}`;
  return { rule, severity, field: ['metadata', 'annotations'], message };
}
