import { map, shape, text } from '../flux/view.js';
import { stringAt } from '../syntax/json.js';
import type { Event } from './event-store.js';

// The ConfigMap of alerts, which later releases must keep reading. Each key has one entry a line, oldest first.

export type IdList = 'findings' | 'decisions';

export interface AlertLists {
  /** The ids of the standing notices that are sent or owed. */
  readonly told: Map<string, IdList>;
  /** What the receiver has yet to take, by token. */
  readonly owed: Map<string, Event>;
}

// A ConfigMap holds 1 MiB, and an id takes 17 bytes.
export const MAX_TOLD = 40_000;
const MAX_OWED_BYTES = 340_000;

const asEvent = shape({
  id: text,
  token: text,
  involvedObject: map,
  type: text,
  reason: text,
  message: text,
  timestamp: text,
}).view;

export function readAlertLists(configMap: unknown): AlertLists {
  const linesOf = (key: string): string[] => stringAt(configMap, 'data', key)?.split('\n').filter(Boolean) ?? [];
  const lists: IdList[] = ['findings', 'decisions'];
  const told = lists.flatMap((list) => linesOf(list).map((id) => [id, list] as const));
  const owed = linesOf('owed').flatMap((line) => readEvent(line) ?? []);
  return { told: new Map(told), owed: new Map(owed.map((event) => [event.token, event])) };
}

/** A damaged line counts as absent. */
function readEvent(line: string): Event | undefined {
  try {
    const { id, token, involvedObject, type, reason, message, timestamp } = asEvent(JSON.parse(line));
    if (!id || !token || !involvedObject || !reason || message === undefined || !timestamp) return undefined;
    return { id, token, involvedObject, type: type === 'Warning' ? type : 'Normal', reason, message, timestamp };
  } catch {
    return undefined;
  }
}

/** An owed alert that has no room is left out of the told ones too, so that the next leader finds it again. */
export function formatAlertLists({ told, owed }: AlertLists): Record<IdList | 'owed', string> {
  const events = [...owed.values()];
  // Those that have ended come first, since no leader can find them again.
  const byNeed = events.toReversed().sort((one, other) => Number(told.has(one.id)) - Number(told.has(other.id)));
  const lines = new Map<Event, string>();
  let bytes = 0;
  for (const event of byNeed) {
    const line = JSON.stringify(event);
    bytes += Buffer.byteLength(line) + 1;
    if (bytes > MAX_OWED_BYTES) break;
    lines.set(event, line);
  }

  const leftOut = new Set(events.filter((event) => !lines.has(event)).map(({ id }) => id));
  const idsIn = (list: IdList): string =>
    [...told.keys()].filter((id) => told.get(id) === list && !leftOut.has(id)).join('\n');
  return {
    findings: idsIn('findings'),
    decisions: idsIn('decisions'),
    owed: events.flatMap((event) => lines.get(event) ?? []).join('\n'),
  };
}
