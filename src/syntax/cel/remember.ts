import { LRUCache } from 'lru-cache';
import { isObject } from '../json.js';
import type { Expression, Input } from './expression.js';

// For each expression: room for a few thousand short inputs.
const CHARACTERS = 200_000;
const MAX_KEY_LENGTH = 4000;
const ENTRY_OVERHEAD = 50;

/**
 * The same expression, which gives `true` at once for inputs that it gave `true` for. Flux applies every object again
 * at every interval, and most rules read the same few values in all of them. The variables must be plain JSON.
 */
export function rememberingPasses(expression: Expression): Expression {
  const passed = new LRUCache<string, true>({
    maxSize: CHARACTERS,
    maxEntrySize: MAX_KEY_LENGTH,
    sizeCalculation: (_, key) => key.length + ENTRY_OVERHEAD,
  });
  return {
    ...expression,
    evaluate(variables) {
      const key = keyOf(expression.inputs, variables);
      if (key !== undefined && passed.get(key)) return { value: true };
      const outcome = expression.evaluate(variables);
      if (key !== undefined && outcome.value === true) passed.set(key, true);
      return outcome;
    },
  };
}

function keyOf(inputs: readonly Input[], variables: unknown): string | undefined {
  let key = '';
  try {
    for (const input of inputs) key += `${seenThrough(input, variables)}\n`;
    return key;
  } catch {
    // Nested too deeply to be written out.
    return undefined;
  }
}

/** All that an expression can learn from one input: how far the path leads, and what is there. */
function seenThrough({ path, presenceOnly }: Input, variables: unknown): string {
  let value = variables;
  let depth = 0;
  for (const step of path) {
    if (!isObject(value)) return `${depth} ${JSON.stringify(value)}`;
    if (!Object.hasOwn(value, step) || value[step] === undefined) return `${depth} absent`;
    value = value[step];
    depth += 1;
  }
  return presenceOnly && value !== null ? 'present' : JSON.stringify(value);
}
