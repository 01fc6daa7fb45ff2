import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import type { ApiClient } from '../kube/api-client.js';
import { uidOf } from '../kube/objects.js';
import { shortHash } from '../syntax/digest.js';
import type { JsonObject } from '../syntax/json.js';
import type { Alerts } from './alerts.js';
import { type Event, EventStore } from './event-store.js';
import { isDecision, type Notice } from './notices.js';

/** The part of the leader that has looked at an object. */
export type Origin = 'decisions' | 'object' | 'related' | 'stamps' | 'snapshots' | 'values';

const MAX_MESSAGE_LENGTH = 1024;
// Shared, since nearly every object has it for every origin.
const NONE: readonly string[] = [];

/** Knows which notices stand. Each that comes about, also for the second time, becomes an Event and an alert. */
export class Events {
  /** The notices' ids, by the object's key. An origin that is absent has yet to look. */
  private readonly standing = new Map<string, Partial<Record<Origin, readonly string[]>>>();
  private readonly store: EventStore;

  constructor(
    client: ApiClient,
    log: Logger,
    signal: AbortSignal,
    private readonly alerts?: Alerts,
  ) {
    this.store = new EventStore(client, log, signal);
  }

  /** All that this origin has to say about the object now. What it said before and leaves out has ended. */
  report(key: string, origin: Origin, object: JsonObject, notices: readonly Notice[]): void {
    const origins = this.standing.get(key) ?? {};
    const before = origins[origin];
    const now = new Map(notices.map((notice) => [idOf(object, notice), notice]));
    origins[origin] = now.size > 0 ? [...now.keys()] : NONE;
    this.standing.set(key, origins);

    for (const id of before ?? []) if (!now.has(id)) this.alerts?.end(id);
    for (const [id, notice] of now) {
      if (before?.includes(id)) continue;
      const event = eventOf(id, object, notice);
      if (before) this.tellNew(event);
      else this.tellFound(event, notice.mayBeOld ?? false);
    }
  }

  forget(key: string): void {
    for (const id of Object.values(this.standing.get(key) ?? {}).flat()) this.alerts?.end(id);
    this.standing.delete(key);
  }

  /** Every origin has looked at every object, so what earlier leaders told and none has reported has ended. */
  allReported(): void {
    this.alerts?.endUnclaimed();
  }

  private tellNew(event: Event): void {
    this.store.add(event, mayRecur(event));
    this.alerts?.send(event);
  }

  /** For what stood at the first look, which an earlier leader may have told. */
  private tellFound(event: Event, mayBeOld: boolean): void {
    if (!this.alerts) {
      if (!mayBeOld) this.store.add(event, false);
      return;
    }
    void this.alerts.sendIfUntold(event, mayBeOld).then((isUntold) => {
      if (isUntold || !mayBeOld) this.store.add(event, isUntold && mayRecur(event));
    });
  }
}

/** A decision has a new id each time that it is made. */
function mayRecur({ reason }: Event): boolean {
  return !isDecision(reason);
}

// The record of alerts holds these, so they must stay the same from release to release.
function idOf(object: JsonObject, { reason, message, occasion }: Notice): string {
  return shortHash(uidOf(object), reason, message, occasion);
}

function eventOf(id: string, object: JsonObject, { type, reason, message }: Notice): Event {
  const { apiVersion, kind } = object;
  const involvedObject = { apiVersion, kind, namespace: namespaceOf(object), name: nameOf(object), uid: uidOf(object) };
  const timestamp = new Date().toISOString();
  const token = isDecision(reason) ? id : shortHash(id, randomUUID());
  return { id, token, involvedObject, type, reason, message: message.slice(0, MAX_MESSAGE_LENGTH), timestamp };
}
