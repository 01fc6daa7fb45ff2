import { denialMessage, warningLines } from '../engine/answer.js';
import { kindNamed, kindOf } from '../flux/kinds.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import { flag, isSet, listOf, map, shape, text, type ViewOf } from '../flux/view.js';
import type { PatchOperation } from '../model/draft.js';
import type { Finding } from '../model/finding.js';
import type { ReviewRequest } from '../model/request.js';
import type { JsonObject } from '../syntax/json.js';

const API_VERSION = 'admission.k8s.io/v1';

const admissionRequest = shape({
  uid: text,
  operation: text,
  dryRun: flag,
  kind: shape({ group: text, kind: text }),
  subResource: text,
  namespace: text,
  name: text,
  object: map,
  oldObject: map,
  userInfo: shape({ username: text, groups: listOf(text) }),
  options: shape({ fieldManager: text }),
});
const asReview = shape({ apiVersion: text, kind: text, request: admissionRequest }).view;

export class BadRequest extends Error {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

export interface Admission {
  readonly uid: string;
  readonly operation: string;
  readonly dryRun: boolean;
  /** Absent for what fluxgate admits untouched: other kinds, subresources and deletes. */
  readonly request?: ReviewRequest;
  /** No rule and no stamp sees it. */
  readonly statusWrite?: ReviewRequest;
}

export function decodeAdmission(body: Buffer): Admission {
  const { apiVersion, kind, request } = asReview(parseJson(body));
  if (kind !== 'AdmissionReview' || apiVersion !== API_VERSION) {
    throw new BadRequest(`the body is not an AdmissionReview of ${API_VERSION}`);
  }
  const { uid, operation = '', dryRun = false } = request;
  if (!uid) throw new BadRequest('the AdmissionReview has no request.uid');
  const write = reviewRequestOf(request);
  if (request.subResource === 'status') return { uid, operation, dryRun, statusWrite: write };
  return { uid, operation, dryRun, request: request.subResource ? undefined : write };
}

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    // The parser's message quotes the body, which may hold values.
    throw new BadRequest('the body is not JSON');
  }
}

function reviewRequestOf(request: ViewOf<typeof admissionRequest>): ReviewRequest | undefined {
  const { operation, object, kind: named, userInfo } = request;
  if (operation !== 'CREATE' && operation !== 'UPDATE') return undefined;
  const kind = isSet(named) ? kindNamed(named.group, named.kind) : kindOf(object);
  if (!kind || !object) return undefined;
  return {
    kind,
    namespace: request.namespace || namespaceOf(object),
    name: request.name || nameOf(object),
    object,
    oldObject: operation === 'UPDATE' ? request.oldObject : undefined,
    user: { username: userInfo.username ?? '', groups: userInfo.groups.filter((group) => group !== undefined) },
    fieldManager: request.options.fieldManager,
  };
}

export function encodeAnswer(uid: string, findings: readonly Finding[], patch: readonly PatchOperation[]): string {
  const message = denialMessage(findings);
  const warnings = warningLines(findings);
  const response: JsonObject = { uid, allowed: message === undefined };
  if (warnings.length > 0) response.warnings = warnings;
  if (message !== undefined) {
    // Not 422: kubectl and Flux take an Invalid status for an immutable field, and with `force` delete the object.
    response.status = { code: 400, reason: 'BadRequest', message };
  } else if (patch.length > 0) {
    response.patchType = 'JSONPatch';
    response.patch = Buffer.from(JSON.stringify(patch)).toString('base64');
  }
  return encode(response);
}

export function encodeWarning(uid: string, warning: string): string {
  return encode({ uid, allowed: true, warnings: [warning] });
}

/** For a cause that is no fault of the object. */
export function encodeRefusal(uid: string, status: { code: number; reason: string; message: string }): string {
  return encode({ uid, allowed: false, status });
}

function encode(response: JsonObject): string {
  return JSON.stringify({ apiVersion: API_VERSION, kind: 'AdmissionReview', response });
}
