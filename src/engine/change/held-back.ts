import { isDeepStrictEqual } from 'node:util';
import type { BuiltObject } from '../../model/build.js';
import type { Hold, ObjectChange, Reason, ReleasePlan } from '../../model/change.js';
import { storageKeyOf } from '../../model/object-id.js';
import { append } from '../../syntax/lists.js';
import type { Holds } from './holds.js';
import { placeOf } from './sides.js';

// `written` is what would happen if the cluster took all of the change, and `real` what does. The rest is held back.

const UNNAMED: Hold = { cause: 'other', effect: 'held', text: 'the cluster keeps an input of it as it is' };

function keyOf({ before, after }: ReleasePlan): string {
  return storageKeyOf((after ?? before)?.definition.value);
}

export function withHeldPlans(
  real: readonly ReleasePlan[],
  written: readonly ReleasePlan[],
  holds: Holds,
): ReleasePlan[] {
  const byKey = new Map<string, ReleasePlan[]>();
  for (const plan of real) append(byKey, keyOf(plan), plan);
  const added = new Map<ReleasePlan, Reason[]>();
  // Of an uninstall and an install that both wait, the later one speaks for both.
  const waiting = new Map<string, ReleasePlan>();

  for (const plan of written) {
    const own = byKey.get(keyOf(plan)) ?? [];
    const match = own.find((one) => hasSameSides(one, plan)) ?? own.find(({ before, after }) => before && after);
    const lost = plan.reasons.filter((reason) => !match?.reasons.some((other) => saysTheSame(reason, other)));
    const reasons = lost.map((reason) => heldReason(reason, plan, holds));
    const effect = reasons.some((reason) => reason.effect === 'held') ? 'held' : 'missed';
    const isHeld = reasons.some((reason) => reason.effect !== undefined);
    if (match) for (const reason of reasons) append(added, match, reason);
    else waiting.set(keyOf(plan), { ...plan, action: isHeld ? effect : plan.action, reasons });
  }
  const planned = real.map((plan) => ({ ...plan, reasons: [...plan.reasons, ...(added.get(plan) ?? [])] }));
  return [...planned, ...waiting.values()];
}

function hasSameSides<Change extends ReleasePlan | ObjectChange>(one: Change, other: Change): boolean {
  return !one.before === !other.before && !one.after === !other.after;
}

/** One may go on to say when Flux acts. */
function saysTheSame(one: Reason, other: Reason): boolean {
  return one.text === other.text || one.text.startsWith(`${other.text},`) || other.text.startsWith(`${one.text},`);
}

function heldReason(reason: Reason, { action, before, after }: ReleasePlan, holds: Holds): Reason {
  if (reason.effect === 'held' || reason.effect === 'missed') return reason;
  if (action === 'none' && !after) return reason;
  const hold = holds.behind([reason.at?.object, (after ?? before)?.definition]);
  if (!hold && (action === 'unknown' || action === 'none')) return { ...reason, effect: undefined };
  const { text, effect } = hold ?? UNNAMED;
  return { ...reason, effect, text: `${reason.subject ?? reason.text}, but ${text}` };
}

/** An object of which only a part is applied is there twice. */
export function withHeldObjects(
  real: readonly ObjectChange[],
  written: readonly ObjectChange[],
  holds: Holds,
): ObjectChange[] {
  const objectOf = ({ before, after }: ObjectChange): BuiltObject => (after ?? before) as BuiltObject;
  const rest = new Map(real.map((change) => [placeOf(objectOf(change)), change]));
  const changes = written.flatMap((change): ObjectChange[] => {
    const place = placeOf(objectOf(change));
    const own = rest.get(place);
    rest.delete(place);
    const waiting = { ...change, fate: 'waits', hold: holds.on(objectOf(change)) } as const;
    if (!own) return change.fate === 'left' ? [change] : [waiting];
    if (!hasSameSides(own, change)) return [own, change.fate === 'left' ? change : waiting];
    if (own.fate === 'waits') return [waiting];
    const fields = change.fields.filter(
      ({ name, after }) => !own.fields.some((other) => other.name === name && isDeepStrictEqual(other.after, after)),
    );
    return fields.length > 0 ? [own, { ...waiting, fields }] : [own];
  });
  return [...changes, ...rest.values()];
}
