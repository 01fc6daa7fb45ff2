import { isSuspended } from '../../flux/metadata.js';
import { generationOf } from '../../flux/status.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { JsonObject } from '../../syntax/json.js';
import { namesSnapshot, type PinState, pinStateOf } from './pins.js';

/**
 * A stored release's state, without the pins that have lapsed. A write that fluxgate did not see can point an entry back
 * at its source. Once Flux may have deployed that, a return to the snapshot would roll the values back.
 */
export function standingStateOf(release: JsonObject | undefined): PinState | undefined {
  const state = pinStateOf(release);
  if (!release || !state || isUnreadSince(release, state.generation)) return state;
  return { ...state, pins: state.pins.filter((pin) => !pin.snapshot || namesSnapshot(release, pin)) };
}

/** Whether Flux has acted on no spec after that generation, as when a suspension from Git came in an outage. */
function isUnreadSince(release: JsonObject, seen: number): boolean {
  const generation = generationOf(release);
  if (!isSuspended(release) || generation <= seen) return false;
  const { lastAttemptedGeneration = Infinity } = asRelease(release).status;
  return generation === seen + 1 || lastAttemptedGeneration <= seen;
}
