import { randomUUID } from 'node:crypto';
import { objectAt } from '../syntax/json.js';

const SPEC = ',"spec":{';
// No body can hold it, so where it turns up after parsing is where a spec was cut out.
const PLACEHOLDER = randomUUID();
const [QUOTE, BACKSLASH, OPEN, CLOSE] = [0x22, 0x5c, 0x7b, 0x7d];

/**
 * JSON.parse for an AdmissionReview. Parsing is most of a review's cost, and a re-apply, which is most of Flux's
 * traffic, holds the same spec twice. That one is parsed once, and both objects share it.
 */
export function parseReview(body: Buffer): unknown {
  return parseSharingSpec(body) ?? JSON.parse(body.toString());
}

function parseSharingSpec(body: Buffer): unknown {
  const start = specAfter(body, 0);
  const end = start === undefined ? undefined : endOfObject(body, start);
  const oldStart = end === undefined ? undefined : specAfter(body, end);
  if (start === undefined || end === undefined || oldStart === undefined) return undefined;
  const oldEnd = oldStart + end - start;
  if (!body.subarray(start, end).equals(body.subarray(oldStart, oldEnd))) return undefined;

  const text = (from: number, to?: number): string => body.toString('utf8', from, to);
  const review: unknown = JSON.parse([text(0, start), text(end, oldStart), text(oldEnd)].join(`"${PLACEHOLDER}"`));
  const [object, oldObject] = [objectAt(review, 'request', 'object'), objectAt(review, 'request', 'oldObject')];
  if (object?.spec !== PLACEHOLDER || oldObject?.spec !== PLACEHOLDER) return undefined;
  object.spec = oldObject.spec = JSON.parse(text(start, end)) as typeof object;
  return review;
}

/** The position of the next spec's opening brace. */
function specAfter(body: Buffer, from: number): number | undefined {
  const found = body.indexOf(SPEC, from);
  return found === -1 ? undefined : found + SPEC.length - 1;
}

function endOfObject(body: Buffer, start: number): number | undefined {
  let depth = 0;
  for (let at = start; at < body.length; at += 1) {
    const byte = body[at];
    if (byte === QUOTE) {
      for (at += 1; at < body.length && body[at] !== QUOTE; at += 1) if (body[at] === BACKSLASH) at += 1;
    } else if (byte === OPEN) depth += 1;
    else if (byte === CLOSE && (depth -= 1) === 0) return at + 1;
  }
  return undefined;
}
