import { denialMessage, warningLines } from '../engine/answer.js';
import { kindNamed, kindOf } from '../flux/kinds.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import type { PatchOperation } from '../model/draft.js';
import type { Finding } from '../model/finding.js';
import type { ReviewRequest } from '../model/request.js';
import { type JsonObject, listAt, objectAt, stringAt, valueAt } from '../syntax/json.js';
import { parseReview } from './parse-review.js';

const API_VERSION = 'admission.k8s.io/v1';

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
}

export function decodeAdmission(body: Buffer): Admission {
  const review = parseJson(body);
  if (stringAt(review, 'kind') !== 'AdmissionReview' || stringAt(review, 'apiVersion') !== API_VERSION) {
    throw new BadRequest(`the body is not an AdmissionReview of ${API_VERSION}`);
  }
  const request = objectAt(review, 'request');
  const uid = stringAt(request, 'uid');
  if (!request || !uid) throw new BadRequest('the AdmissionReview has no request.uid');
  const operation = stringAt(request, 'operation') ?? '';
  return { uid, operation, dryRun: valueAt(request, 'dryRun') === true, request: reviewRequestOf(request, operation) };
}

function parseJson(body: Buffer): unknown {
  try {
    return parseReview(body);
  } catch {
    // The parser's message quotes the body, which may hold values.
    throw new BadRequest('the body is not JSON');
  }
}

function reviewRequestOf(request: JsonObject, operation: string): ReviewRequest | undefined {
  const object = objectAt(request, 'object');
  const named = objectAt(request, 'kind');
  const kind = named ? kindNamed(stringAt(named, 'group'), stringAt(named, 'kind')) : kindOf(object);
  if (!kind || !object || stringAt(request, 'subResource') || !['CREATE', 'UPDATE'].includes(operation))
    return undefined;
  return {
    kind,
    namespace: stringAt(request, 'namespace') || namespaceOf(object),
    name: stringAt(request, 'name') || nameOf(object),
    object,
    oldObject: operation === 'UPDATE' ? objectAt(request, 'oldObject') : undefined,
    user: {
      username: stringAt(request, 'userInfo', 'username') ?? '',
      groups: listAt(request, 'userInfo', 'groups').filter((group) => typeof group === 'string'),
    },
    fieldManager: stringAt(request, 'options', 'fieldManager'),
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
  return JSON.stringify({ apiVersion: API_VERSION, kind: 'AdmissionReview', response });
}
