import { recordedDecisionsOf } from '../engine/decision-record.js';
import { DECISION_EVENTS, type DecisionEvent } from '../model/decision.js';
import { debtOf, givenUpDebtOf } from '../stamps/upgrades/debt.js';
import type { JsonObject } from '../syntax/json.js';

/** Something that the team should hear of, once each time that it comes about. */
export interface Notice {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
  /** Tells this occasion from another with the same message. */
  readonly occasion?: string;
  /** A decision stays in its object when it is long over. So a new leader tells it only if it is known to be untold. */
  readonly mayBeOld?: boolean;
}

/** The decisions in a stored object. They come from the watch, so a dry run or a refused write has none. */
export function decisionNoticesOf(object: JsonObject): Notice[] {
  return [...recordedDecisionsOf(object).values()].flatMap(({ event, messages, id }) =>
    messages.map((message) => ({
      type: DECISION_EVENTS[event],
      reason: event,
      message: asSentence(message),
      occasion: id,
      mayBeOld: !stillHolds(event, object),
    })),
  );
}

export function isDecision(reason: string): boolean {
  return Object.hasOwn(DECISION_EVENTS, reason);
}

function stillHolds(event: DecisionEvent, object: JsonObject): boolean {
  if (event === 'UpgradeRequested') return debtOf(object) !== undefined;
  return event === 'UpgradeGivenUp' && givenUpDebtOf(object) !== undefined;
}

// A message that starts with a policy's name keeps it as it is.
function asSentence(message: string): string {
  return message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}
