import { posix } from 'node:path';
import { type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { type Config, GENERATOR_LISTS, PATCH_LISTS } from './config.js';
import type { Inputs } from './inputs.js';
import type { Kustomize } from './program.js';
import type { KustomizeRefusal } from './result.js';

// In the order in which kustomize runs them.
const STEP_LISTS = [
  ...GENERATOR_LISTS,
  'helmCharts',
  'generators',
  ...PATCH_LISTS,
  'replicas',
  'images',
  'replacements',
  'transformers',
  'validators',
  'vars',
];
const SETTING_LISTS = ['configurations', 'crds'];

export interface Step {
  readonly config: Config;
  readonly list: string;
  readonly position: number;
  /** For an entry of `resources`, the path that it names. */
  readonly path?: string;
}

/** kustomize does not say which entry failed. So it is run again on fewer and fewer, halving until one is left. */
export async function failingStep(
  { fingerprint }: KustomizeRefusal,
  inputs: Inputs,
  kustomize: Kustomize,
): Promise<Step | undefined> {
  const steps = stepsOf(inputs);
  const failsWithFirst = async (count: number): Promise<boolean> => {
    const result = await kustomize.build(inputs, (config) => without(steps.slice(count), config));
    return result.type !== 'printed' && result.fingerprint === fingerprint;
  };
  let low = 0;
  let high = steps.length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (await failsWithFirst(middle)) high = middle;
    else low = middle + 1;
  }
  return steps[low - 1];
}

/** In the artifact. */
export function pathOfEntry({ path }: Config, entry: string | undefined): string | undefined {
  return entry === undefined ? undefined : posix.join(posix.dirname(path), entry).replace(/\/$/, '');
}

/** All manifests come first, so that no patch fails for want of its object. The local bases always stay. */
function stepsOf({ configs, artifact }: Inputs): Step[] {
  const entriesOf = (lists: readonly string[]): Step[] =>
    configs.flatMap((config) =>
      lists.flatMap((list) => listAt(config.value, list).map((_, position) => ({ config, list, position }))),
    );
  const resources = entriesOf(['resources'])
    .map((step) => ({ ...step, path: pathOfEntry(step.config, stringAt(step.config.value, step.list, step.position)) }))
    .filter(({ path }) => path === undefined || !artifact.isFolder(path));
  return [...entriesOf(SETTING_LISTS), ...resources, ...entriesOf(STEP_LISTS)];
}

function without(steps: readonly Step[], config: Config): JsonObject {
  const own = steps.filter((step) => step.config === config);
  const leftOut = new Set(own.map(({ list, position }) => `${list} ${position}`));
  const value = { ...config.value };
  for (const list of new Set(own.map((step) => step.list)))
    value[list] = listAt(value, list).filter((_, position) => !leftOut.has(`${list} ${position}`));
  return value;
}
