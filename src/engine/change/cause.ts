import { isSuspended } from '../../flux/metadata.js';
import type { BuiltObject } from '../../model/build.js';
import type { Reason } from '../../model/change.js';
import { describeObject } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import type { BuiltRelease } from '../../model/release.js';
import { type JsonObject, stringAt } from '../../syntax/json.js';
import { type Sides } from './sides.js';

/** One input of a release that changes, and what comes of that alone. */
export interface Cause extends Reason {
  readonly effect: 'upgrade' | 'held' | 'missed';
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

/** It upgrades the release, unless the release or what applies the changed object is suspended. */
export function upgradeFor(reason: Reason, changed: BuiltObject | undefined, { after, sides }: ReleasePair): Cause {
  const holder = [after.definition.value].find(isSuspended) ?? (changed && sides.holderOf(changed));
  return holder ? heldBy(holder, reason) : { ...reason, effect: 'upgrade' };
}

export function heldBy(holder: JsonObject, reason: Reason): Cause {
  const text = `${reason.text}, but ${describeObject(holder)} is suspended; remove its spec.suspend to let that through`;
  return { ...reason, text, effect: 'held' };
}

export function missed(reason: Reason): Cause {
  return { ...reason, isMissed: true, effect: 'missed' };
}

export function intervalOf({ definition }: BuiltRelease): string {
  return stringAt(definition.value, 'spec', 'interval') ?? '';
}
