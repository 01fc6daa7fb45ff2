import { isDeepStrictEqual } from 'node:util';
import { REFRESH_VALUES } from '../../flux/annotations.js';
import { labelOf, namespaceOf } from '../../flux/metadata.js';
import { postBuildOf } from '../../flux/post-build.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { BuiltObject } from '../../model/build.js';
import type { Reason } from '../../model/change.js';
import { describeObject } from '../../model/object-id.js';
import { type BuiltRelease, layerOf, type ValuesLayer } from '../../model/release.js';
import { type FieldChange, fieldChanges } from '../../syntax/field-changes.js';
import { mergeMaps } from '../../syntax/json-tree.js';
import { valueAt } from '../../syntax/json.js';
import { append, someOf } from '../../syntax/lists.js';
import { type Cause, intervalOf, missed, type ReleasePair, upgradeFor } from './cause.js';
import { keepsPinnedValues } from './stamped.js';

const WATCH = 'reconcile.fluxcd.io/watch';

/** helm-controller upgrades when the values that it composes change, and only then. */
export function valuesCauses(pair: ReleasePair): Cause[] {
  const { before, after } = pair;
  const byLayer = new Map<string, { change: FieldChange; layer: ValuesLayer }[]>();
  for (const change of fieldChanges(before.values.composed, after.values.composed)) {
    const layer = layerBehind(change, pair);
    if (layer) append(byLayer, layer.label, { change, layer });
  }

  const causes = [...byLayer.values()].flatMap((changes) => {
    const [first] = changes;
    if (!first) return [];
    const { layer, change } = first;
    const reason: Reason = {
      text: `${namesOf(changes.map((one) => one.change))} in ${layer.label}`,
      at: layer.spotOf(change.field),
    };
    return layer.origin === 'valuesFrom' ? fromSource(reason, layer.holder, pair) : upgradeFor(reason, pair);
  });
  const all = [...causes, ...hiddenCauses(pair)];
  return all.some(({ effect }) => effect === 'upgrade') ? [...all, ...preservedCauses(pair)] : all;
}

/** The name of a list's entry is a value. */
function namesOf(changes: readonly FieldChange[]): string {
  return someOf([...new Set(changes.map(({ name }) => name.replace(/\[[^\]"]*=.*| \(order\)/s, '')))]);
}

/** Helm stores the old values with the new, so they never again equal the ones that Flux composes. */
function preservedCauses({ before, after }: ReleasePair): Cause[] {
  const { definition, values } = after;
  if (!preservesValues(after)) return [];
  const kept = fieldChanges(values.composed, mergeMaps(before.values.composed, values.composed));
  if (kept.length === 0) return [];
  const effect = 'upgrade.preserveValues keeps it, and Flux then upgrades at every interval; remove preserveValues';
  const at = { object: definition, field: ['spec', 'upgrade', 'preserveValues'] };
  return [missed({ text: `${namesOf(kept)} is taken out of the values, but ${effect}`, at })];
}

export function preservesValues({ definition }: BuiltRelease): boolean {
  return asRelease(definition.value).spec.upgrade.preserveValues === true;
}

/** The source whose edit made the change: where a key was taken away, that is the one that had it. */
function layerBehind({ field, fieldBefore }: FieldChange, { before, after }: ReleasePair): ValuesLayer | undefined {
  const old = layerOf(before.values, fieldBefore);
  const layer = layerOf(after.values, field);
  const sameBefore = before.values.layers.find(({ label }) => label === layer?.label);
  const isUncovered =
    sameBefore && isDeepStrictEqual(valueAt(sameBefore.values, ...field), valueAt(layer?.values, ...field));
  return layer && !isUncovered ? layer : (old ?? layer);
}

function fromSource(reason: Reason, holder: BuiltObject | undefined, pair: ReleasePair): Cause {
  const { before, after } = pair;
  if (keepsPinnedValues(pair)) {
    return {
      ...reason,
      effect: 'held',
      keeps: 'values',
      text: `${reason.text}, but the values are pinned; give ${REFRESH_VALUES} a new value to take them`,
    };
  }
  const isEdited = !isDeepStrictEqual(before.definition.value.spec, after.definition.value.spec);
  const isPrompt = isEdited || labelOf(holder?.value, WATCH) === 'Enabled';
  const text = isPrompt ? reason.text : `${reason.text}, taken at the next interval (${intervalOf(after)})`;
  return upgradeFor({ ...reason, text, subject: reason.text }, pair);
}

/** Values that fluxgate cannot read still show that they change: by their ciphertext, or by the entry that names them. */
function hiddenCauses(pair: ReleasePair): Cause[] {
  const { before, after, sides } = pair;
  const { definition } = after;
  const changedKeysOf = (holder: BuiltObject | undefined): string[] => {
    const old = holder && sides.before.object(holder);
    if (!holder?.ciphertext || !old) return [];
    return fieldChanges(old.ciphertext ?? old.value, holder.ciphertext).map(({ field }) => String(field[1]));
  };
  const causes: Cause[] = [];

  const unknownOf = ({ definition, values }: typeof after): unknown[] =>
    asRelease(definition.value)
      .spec.valuesFrom.filter(({ kind, name }) =>
        values.unknown.includes(`${kind} ${namespaceOf(definition.value)}/${name}`),
      )
      .map(({ kind, name, valuesKey, targetPath }) => [kind, name, valuesKey, targetPath]);
  if (!isDeepStrictEqual(unknownOf(before), unknownOf(after))) {
    const at = { object: definition, field: ['spec', 'valuesFrom'] };
    causes.push(
      upgradeFor({ text: 'other sources in valuesFrom, unless their unknown content gives the same values', at }, pair),
    );
  }

  for (const { kind, name, valuesKey } of asRelease(definition.value).spec.valuesFrom) {
    const holder = sides.after.named(kind, namespaceOf(definition.value), name);
    if (!holder || !changedKeysOf(holder).includes(valuesKey || 'values.yaml')) continue;
    causes.push(
      fromSource(
        { text: `encrypted values in ${describeObject(holder.value)}`, at: { object: holder, field: [] } },
        holder,
        pair,
      ),
    );
  }

  const used = (definition.substitution?.uses ?? []).filter(
    ({ field }) => field[1] === 'values' || field[1] === 'postRenderers',
  );
  for (const { kind, name } of postBuildOf(definition.applier.value).substituteFrom) {
    const holder = sides.after.named(kind, namespaceOf(definition.applier.value), name);
    const names = changedKeysOf(holder).filter((key) => used.some((use) => use.name === key));
    if (!holder || names.length === 0) continue;
    const text = `the encrypted variable ${someOf(names)} in ${describeObject(holder.value)}`;
    causes.push(upgradeFor({ text, at: { object: holder, field: [] } }, pair));
  }
  return causes;
}
