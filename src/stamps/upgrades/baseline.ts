import { isOwnWrite } from '../../model/request.js';
import type { StampInput } from '../../model/stamp.js';

/**
 * Whether this write may note that a release lacks a field. Only a leader makes use of that. A re-apply notes nothing,
 * since Flux would count it as drift.
 */
export function takesBaseline({ request, cluster }: StampInput): boolean {
  return cluster !== undefined && (request.oldObject === undefined || isOwnWrite(request));
}
