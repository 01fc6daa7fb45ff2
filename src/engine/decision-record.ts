import { DECISIONS } from '../flux/annotations.js';
import { stateOf } from '../flux/metadata.js';
import { generationOf } from '../flux/status.js';
import { listOf, shape, text } from '../flux/view.js';
import { annotate, type Decision, DECISION_EVENTS, type DecisionEvent, type Edit } from '../model/decision.js';
import type { ReviewRequest } from '../model/request.js';
import { shortHash } from '../syntax/digest.js';
import type { JsonObject } from '../syntax/json.js';

// Any replica may answer a review, and the write may still be refused. So a decision that the team should hear of
// travels in the object, and the leader makes the Event when it sees it stored.

/** A stamp's last decision that had an Event. */
export interface RecordedDecision {
  readonly event: DecisionEvent;
  readonly messages: readonly string[];
  /** Tells it from an earlier one with the same words. */
  readonly id: string;
}

// The annotation shares 256 KiB with the user's own.
const MAX_MESSAGES = 20;

const asRecorded = shape({ event: text, messages: listOf(text), id: text }).view;
const isEvent = (name: string | undefined): name is DecisionEvent => Object.hasOwn(DECISION_EVENTS, name ?? '');

/** By the stamp's id. */
export function recordedDecisionsOf(object: unknown): Map<string, RecordedDecision> {
  const recorded = new Map<string, RecordedDecision>();
  for (const [stamp, entry] of Object.entries(stateOf(object, DECISIONS) ?? {})) {
    const { event, messages, id = '' } = asRecorded(entry);
    if (isEvent(event)) recorded.set(stamp, { event, messages: messages.filter((line) => line !== undefined), id });
  }
  return recorded;
}

export function recordDecision(stamp: string, decision: Decision, object: JsonObject, request: ReviewRequest): Edit {
  const { reason, event, details = [reason], edits } = decision;
  const recorded = recordedDecisionsOf(object);
  const id = shortHash(generationOf(request.oldObject), edits);
  if (event) recorded.set(stamp, { event, messages: details.slice(0, MAX_MESSAGES), id });
  return store(recorded);
}

/** A stamp that removes itself takes its record along. */
export function forgetDecision(stamp: string, object: JsonObject): Edit {
  const recorded = recordedDecisionsOf(object);
  recorded.delete(stamp);
  return store(recorded);
}

function store(recorded: ReadonlyMap<string, RecordedDecision>): Edit {
  return annotate(DECISIONS, recorded.size > 0 ? JSON.stringify(Object.fromEntries(recorded)) : undefined);
}
