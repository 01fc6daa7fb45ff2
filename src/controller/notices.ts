import { recordedDecisionsOf } from '../engine/decision-record.js';
import { DECISIONS } from '../flux/annotations.js';
import { annotationOf } from '../flux/metadata.js';
import { DECISION_EVENTS } from '../model/decision.js';
import { debtOf } from '../stamps/upgrades/debt.js';
import type { JsonObject } from '../syntax/json.js';
import type { Notice } from './events.js';

/** The decisions that a stored write brought. They come from the watch, so a dry run or a refused write has none. */
export function* noticesOf(previous: JsonObject | undefined, current: JsonObject): Iterable<Notice> {
  // A new leader cannot tell what is new. It reports only an upgrade that is still owed.
  if (!previous && !debtOf(current)) return;
  if (annotationOf(previous, DECISIONS) === annotationOf(current, DECISIONS)) return;

  const before = recordedDecisionsOf(previous);
  for (const [stamp, { event, messages, id }] of recordedDecisionsOf(current)) {
    const isNew = previous ? before.get(stamp)?.id !== id : event === 'UpgradeRequested';
    if (!isNew) continue;
    for (const message of messages) {
      yield { type: DECISION_EVENTS[event], reason: event, message: asSentence(message), occasion: id };
    }
  }
}

// A message that starts with a policy's name keeps it as it is.
function asSentence(message: string): string {
  return message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}
