import { DECISIONS } from '../flux/annotations.js';
import { stateOf } from '../flux/metadata.js';
import { generationOf } from '../flux/status.js';
import { listOf, number, shape, text } from '../flux/view.js';
import { annotate, type Decision, DECISION_EVENTS, type DecisionEvent, type Edit } from '../model/decision.js';
import type { ReviewRequest } from '../model/request.js';
import { presentRevision } from '../stamps/upgrades/debt.js';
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
  /** For a decision that upgrades a release: the last Helm revision that lacks it. */
  readonly after?: number;
  /** Stands for the install that the revisions count in. */
  readonly install?: string;
  /** The stamp's decisions before this one that upgraded the same install, newest first. */
  readonly earlier?: readonly UpgradeCause[];
}

/** Why the Helm revision that follows `after` was made. */
export interface UpgradeCause {
  readonly after: number;
  readonly messages: readonly string[];
}

// The annotation shares 256 KiB with the user's own.
const MAX_MESSAGES = 20;

// Flux's history seldom goes further back, and the leader holds these for every release.
const MAX_EARLIER = 2;
const MAX_EARLIER_MESSAGES = 3;
const UPGRADING: readonly DecisionEvent[] = ['UpgradeRequested', 'ImageUpdated'];

const cause = { messages: listOf(text), after: number };
const asRecorded = shape({ ...cause, event: text, id: text, install: text, earlier: listOf(shape(cause)) }).view;
const linesOf = (messages: readonly (string | undefined)[]): string[] => messages.filter((line) => line !== undefined);
const isEvent = (name: string | undefined): name is DecisionEvent => Object.hasOwn(DECISION_EVENTS, name ?? '');

/** By the stamp's id. */
export function recordedDecisionsOf(object: unknown): Map<string, RecordedDecision> {
  const recorded = new Map<string, RecordedDecision>();
  for (const [stamp, entry] of Object.entries(stateOf(object, DECISIONS) ?? {})) {
    const { event, messages, id = '', after, install, earlier } = asRecorded(entry);
    if (!isEvent(event)) continue;
    const causes = earlier.map((one) => ({ after: one.after ?? 0, messages: linesOf(one.messages) }));
    recorded.set(stamp, { event, messages: linesOf(messages), id, after, install, earlier: unlessEmpty(causes) });
  }
  return recorded;
}

export function recordDecision(stamp: string, decision: Decision, object: JsonObject, request: ReviewRequest): Edit {
  const { reason, event, details = [reason], edits } = decision;
  const recorded = recordedDecisionsOf(object);
  const id = shortHash(generationOf(request.oldObject), edits);
  if (!event) return store(recorded);
  const place = UPGRADING.includes(event) ? placeInHistory(request.oldObject, recorded.get(stamp)) : {};
  return store(recorded.set(stamp, { event, messages: details.slice(0, MAX_MESSAGES), id, ...place }));
}

/** What the stamps have recorded about the revisions of the release's present install. */
export function upgradeCausesOf(release: unknown): UpgradeCause[] {
  const { install } = presentRevision(release);
  return [...recordedDecisionsOf(release).values()].flatMap((recorded) => causesIn(recorded, install));
}

function placeInHistory(release: unknown, last: RecordedDecision | undefined): Partial<RecordedDecision> {
  const { after, install } = presentRevision(release);
  if (install === undefined) return {};
  const earlier = causesIn(last, install)
    .slice(0, MAX_EARLIER)
    .map((one) => ({ after: one.after, messages: one.messages.slice(0, MAX_EARLIER_MESSAGES) }));
  return { after, install, earlier: unlessEmpty(earlier) };
}

function causesIn(recorded: RecordedDecision | undefined, install: string | undefined): UpgradeCause[] {
  if (recorded?.after === undefined || recorded.install !== install) return [];
  return [{ after: recorded.after, messages: recorded.messages }, ...(recorded.earlier ?? [])];
}

function unlessEmpty(causes: readonly UpgradeCause[]): readonly UpgradeCause[] | undefined {
  return causes.length > 0 ? causes : undefined;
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
