import { isSuspended } from '../../flux/metadata.js';
import type { Hold, Reason } from '../../model/change.js';
import { describeObject } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import type { BuiltRelease } from '../../model/release.js';
import { type JsonObject, stringAt } from '../../syntax/json.js';
import { type Sides } from './sides.js';

/** One input of a release that changes. */
export interface Cause extends Reason {
  readonly effect: NonNullable<Reason['effect']>;
  /** What stays as it was, even if another cause upgrades the release. */
  readonly keeps?: 'chart' | 'values';
}

/** One release on both sides. */
export interface ReleasePair {
  readonly before: BuiltRelease;
  readonly after: BuiltRelease;
  readonly sides: Sides;
  readonly policy: Policy;
  /** Whether the repository under review gets a commit at all. */
  readonly isNewCommit: () => boolean;
}

/** It upgrades the release, unless that is suspended. */
export function upgradeFor(reason: Reason, { after }: ReleasePair): Cause {
  const { value } = after.definition;
  return isSuspended(value) ? heldBy(value, reason) : { ...reason, effect: 'upgrade' };
}

export function suspensionOf(holder: JsonObject): Hold {
  const text = `${describeObject(holder)} is suspended; remove its spec.suspend to let that through`;
  return { cause: 'suspension', effect: 'held', text };
}

export function heldBy(holder: JsonObject, reason: Reason): Cause {
  return { ...reason, text: `${reason.text}, but ${suspensionOf(holder).text}`, effect: 'held' };
}

export function missed(reason: Reason): Cause {
  return { ...reason, effect: 'missed' };
}

export function intervalOf({ definition }: BuiltRelease): string {
  return stringAt(definition.value, 'spec', 'interval') ?? '';
}
