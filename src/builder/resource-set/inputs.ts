import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { OPERATOR } from '../../flux/resource-set.js';
import { isSelected } from '../../flux/target-selector.js';
import { flag, isSet, listOf, map, shape, text, type ViewOf } from '../../flux/view.js';
import { type BuiltObject, holdsPlaceholder, PLACEHOLDER } from '../../model/build.js';
import type { ObjectId } from '../../model/object-id.js';
import { isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../syntax/json.js';
import type { Known } from '../cluster/known.js';
import type { Need } from '../cluster/maker.js';
import { setFails } from './failure.js';

const PROVIDER = 'ResourceSetInputProvider';
// flux-operator's own limit.
const MAX_PERMUTATIONS = 10_000;
const WAY_OUT = 'pass it in --with, with its status.exportedInputs';

const selector = shape({
  matchLabels: map,
  matchExpressions: listOf(shape({ key: text, operator: text, values: listOf(text) })),
});
const reference = shape({ name: text, selector });
const asSpec = shape({
  inputsFrom: listOf(reference),
  inputStrategy: shape({ name: text, includeEmptyProviders: flag }),
}).view;

export interface Inputs {
  /** The templates are run once for each. */
  readonly sets: readonly JsonObject[];
  /** Why there may be more. */
  readonly gaps: readonly string[];
}

/** The inputs of one object: the ResourceSet itself, or a provider. */
interface Supply {
  readonly name: string;
  readonly sets: readonly JsonObject[];
}

/** One for each entry of `inputsFrom`. A selector's has no name, since any provider may match. */
export function providerNeedsOf(set: JsonObject, known: Known): Need[] {
  return asSpec(set.spec).inputsFrom.map((entry) => {
    const providers = providersFor(entry, set, known).map((one) => [nameOf(one), exportedBy(one)]);
    return { id: idFor(entry, set), content: providers.length > 0 ? providers : undefined };
  });
}

/** Throws DoesNotBuild. */
export function inputsOf(definition: BuiltObject, known: Known): Inputs {
  const { value: set } = definition;
  const { inputsFrom, inputStrategy } = asSpec(set.spec);
  const inline = listAt(set, 'spec', 'inputs').filter(isObject);
  if (inline.length + inputsFrom.length === 0) return { sets: [{}], gaps: [] };

  const gaps: string[] = [];
  const providers = new Set<JsonObject>();
  for (const entry of inputsFrom) {
    const found = providersFor(entry, set, known);
    const wanted = entry.name ? `${PROVIDER} ${entry.name}` : `the ${PROVIDER} that it selects`;
    if (found.length === 0) gaps.push(`${wanted} is not in the build; pass it in --with`);
    for (const provider of found) providers.add(provider);
  }
  const supplies = inline.length > 0 ? [supplyOf(set, inline)] : [];
  for (const provider of providers) {
    const exported = exportedBy(provider);
    if (exported) supplies.push(supplyOf(provider, exported));
    else gaps.push(`${PROVIDER} ${nameOf(provider)} takes its inputs from outside Git; ${WAY_OUT}`);
  }

  if (inputStrategy.name !== 'Permute') return { sets: supplies.flatMap(({ sets }) => sets), gaps };
  const factors = supplies.filter(({ sets }) => sets.length > 0 || inputStrategy.includeEmptyProviders);
  return { sets: gaps.length > 0 ? [] : permutationsOf(factors, definition), gaps };
}

function idFor({ name = '' }: ViewOf<typeof reference>, set: JsonObject): ObjectId {
  return { kind: PROVIDER, namespace: namespaceOf(set), name };
}

function providersFor(entry: ViewOf<typeof reference>, set: JsonObject, known: Known): JsonObject[] {
  if (entry.name) return [known.find(idFor(entry, set))].filter((one) => one !== undefined);
  if (!isSet(entry.selector) || holdsPlaceholder(listAt(set.spec, 'inputsFrom'))) return [];
  const labelSelector = selectorText(entry.selector);
  return known
    .inputProviders()
    .filter((one) => namespaceOf(one) === namespaceOf(set) && isSelected(one, { labelSelector }))
    .toSorted((one, other) => (nameOf(one) < nameOf(other) ? -1 : 1));
}

function selectorText({ matchLabels = {}, matchExpressions }: ViewOf<typeof selector>): string {
  const equalities = Object.keys(matchLabels).map((key) => `${key}=${stringAt(matchLabels, key)}`);
  const others = matchExpressions.map(({ key = '', operator = '', values }) => {
    if (operator === 'Exists') return key;
    return operator === 'DoesNotExist' ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join()})`;
  });
  return [...equalities, ...others].join();
}

/** Undefined where only the cluster knows. */
function exportedBy(provider: JsonObject): JsonObject[] | undefined {
  const status = objectAt(provider, 'status');
  if (stringAt(provider, 'spec', 'type') !== 'Static')
    return status && listAt(status, 'exportedInputs').filter(isObject);
  return [objectAt(provider, 'spec', 'defaultValues') ?? {}];
}

/** With the built-in inputs. The operator's `id` is a checksum, of a UID for one, so it is unknown. */
function supplyOf(object: JsonObject, sets: readonly JsonObject[]): Supply {
  const name = nameOf(object);
  const provider = { apiVersion: `${OPERATOR}/v1`, kind: object.kind, name, namespace: namespaceOf(object) };
  const start = object.kind === PROVIDER ? `${PLACEHOLDER}-${name}` : PLACEHOLDER;
  return { name, sets: sets.map((set, position) => ({ id: `${start}-${position}`, ...set, provider })) };
}

function permutationsOf(factors: readonly Supply[], definition: BuiltObject): JsonObject[] {
  const count = factors.reduce((product, { sets }) => product * sets.length, 1);
  if (factors.length === 0 || count === 0) return [];
  if (count > MAX_PERMUTATIONS) {
    const message = `the inputs give ${count} permutations, and flux-operator takes ${MAX_PERMUTATIONS}; split the set`;
    throw setFails({ object: definition, field: ['spec', 'inputStrategy'] }, message);
  }
  let permutations: Record<string, Json>[] = [{}];
  for (const { name, sets } of factors)
    permutations = permutations.flatMap((start) => sets.map((set) => ({ ...start, [keyFor(name)]: set })));
  return permutations.map((permutation, position) => ({ ...permutation, id: `${PLACEHOLDER}-${position}` }));
}

/** `git-tag` is `inputs.git_tag`. */
function keyFor(name: string): string {
  return (name.toLowerCase().match(/[a-z\d]+/g) ?? []).join('_');
}
