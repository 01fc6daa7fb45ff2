import { REFRESH_VALUES } from '../../flux/annotations.js';
import type { Decision } from '../../model/decision.js';
import type { Alias } from './pin-lookalikes.js';
import { type PinnedReference, type PinState, sameSource } from './pins.js';
import type { Restored } from './restored-pins.js';

// What the writer of a pinned release is told.

export type Faults = NonNullable<Decision['faults']>;

export function guessedAliases(aliases: readonly Alias[]): Faults {
  return aliases.flatMap(({ kind, source, snapshot, guessed }) => {
    const message = `${kind} ${snapshot} does not exist, and is taken for a lost snapshot of ${source}; write ${source}`;
    return guessed ? { field: ['spec', 'valuesFrom'], message, severity: 'warn' } : [];
  });
}

export function missingSources(references: readonly PinnedReference[], state: PinState | undefined): Faults {
  return references.flatMap((reference) => {
    const pin = state?.pins.find(sameSource(reference));
    if (!pin || pin.snapshot) return [];
    const message = `${reference.kind} ${reference.source} does not exist yet; it is pinned when it appears`;
    return { field: reference.field, message, severity: 'warn' };
  });
}

export function awaitedSnapshots(restored: readonly Restored[]): Faults {
  return restored.flatMap(({ pin, isWaiting }) => {
    const wayOut = `restore it, or give ${REFRESH_VALUES} a new value to read ${pin.source}`;
    const message = `the snapshot ${pin.kind} ${pin.snapshot} does not exist, so Flux waits; ${wayOut}`;
    return isWaiting ? { field: ['spec', 'valuesFrom'], message, severity: 'warn' } : [];
  });
}

export function forbiddenSecret({ source }: PinnedReference): string {
  return `${source} is a Secret; ask the operator to set pinValues.secrets, or remove this annotation`;
}

export function unpinnedSecrets(references: readonly PinnedReference[]): Faults {
  return references.map(({ field, source }) => {
    const message = `Secret ${source} is not pinned, because the operator has switched pinValues.secrets off`;
    return { field, message, severity: 'warn' };
  });
}
