import type { ReleaseValues } from '../../model/release.js';
import type { CarriedOver } from '../../model/standing.js';
import { isObject, type JsonObject, put, valueAt } from '../../syntax/json.js';
import { Chart, fileWith } from '../charts/chart.js';
import { defaultsOf } from '../charts/known-values.js';
import type { Inputs } from './job.js';

// A release shows only the facts of its inputs, and an upgrade may need them whole.
const inputsBehind = new WeakMap<ReleaseValues, Inputs>();

/** What Helm is given, where an upgrade takes some of it over from the deployed release. */
export function withCarriedOver(inputs: Inputs, carried: CarriedOver | undefined): Inputs {
  inputsBehind.set(inputs.values, inputs);
  const old = carried && inputsBehind.get(carried.from.values);
  if (!old) return inputs;
  const found = carried.chart ? old.found : inputs.found;
  if (carried.values === 'pinned') return { ...inputs, found, values: old.values };
  if (carried.values !== 'preserved') return { ...inputs, found };

  const defaults = fileWith('values.yaml', JSON.stringify(defaultsOf(old.found.chart)), found.chart.name);
  const chart = new Chart(new Map([...found.chart.files, ['values.yaml', defaults]]));
  const composed = reused(old.values.composed, inputs.values.composed);
  return { ...inputs, found: { ...found, chart }, values: { ...inputs.values, composed } };
}

/** As Helm's `--reuse-values` has it, where not even a null takes an old value away. */
function reused(old: JsonObject, values: JsonObject): JsonObject {
  const merged = { ...old };
  for (const [key, value] of Object.entries(values)) {
    const earlier = valueAt(old, key);
    put(merged, key, isObject(earlier) && isObject(value) ? reused(earlier, value) : (value ?? earlier ?? null));
  }
  return merged;
}
