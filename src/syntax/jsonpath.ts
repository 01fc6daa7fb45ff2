import { createRequire } from 'node:module';
import type * as Library from 'jsonpath-plus';
import { type FieldPath, isObject, type Json, valueAt } from './json.js';
import { type JsonPath, type JsonPathStep } from './jsonpath-grammar.js';
import { keysOf } from './keys.js';

export { type JsonPath, type JsonPathStep, parseJsonPath } from './jsonpath-grammar.js';

export interface JsonPathMatch {
  readonly field: FieldPath;
  /** Undefined where the path's last name is missing from a map that exists. */
  readonly value: Json | undefined;
}

/** How many more values may be visited. Several paths over one object can share one. */
export interface VisitBudget {
  remaining: number;
}

// Tens of milliseconds of walking, and far more values than any chart has.
export const MAX_VISITS = 20_000;

export class JsonPathLimitError extends Error {
  constructor() {
    super(`the path leads through more than ${MAX_VISITS} values; replace a [*] or a filter with a name or an index`);
  }
}

/** The fields that a path selects, in document order. Throws JsonPathLimitError when the budget runs out. */
export function matchJsonPath(
  path: JsonPath,
  root: unknown,
  budget: VisitBudget = { remaining: MAX_VISITS },
): JsonPathMatch[] {
  let matches: JsonPathMatch[] = [{ field: [], value: root as Json }];
  for (const [position, step] of path.steps.entries()) {
    const mayBeMissing = step.type === 'name' && position === path.steps.length - 1;
    matches = matches.flatMap(({ field, value }) => {
      const keys = selectKeys(step, value, budget);
      if (keys.length === 0 && mayBeMissing && isObject(value)) keys.push(step.name);
      return keys.map((key) => ({ field: [...field, key], value: valueAt(value, key) }));
    });
  }
  return matches;
}

// jsonpath-plus reads many other characters as operators even between quotes.
const LITERAL_NAME = /^[\w-]+$/;

/**
 * Walks one step at a time, because jsonpath-plus can filter only by running script, and takes names
 * such as `length` or `0` from strings and lists too.
 */
function selectKeys(step: JsonPathStep, parent: Json | undefined, budget: VisitBudget): (string | number)[] {
  spend(budget, 1);
  if (typeof parent !== 'object' || parent === null) return [];
  const everyKey = (): (string | number)[] => {
    spend(budget, Array.isArray(parent) ? parent.length : keysOf(parent).length);
    return walk('$[*]', parent);
  };

  switch (step.type) {
    case 'wildcard':
      return everyKey();
    case 'filter':
      return everyKey().filter((key) => valueAt(parent, key, step.key) === step.equals);
    case 'index':
      return Array.isArray(parent) ? walk(`$[${step.index}]`, parent).map(Number) : [];
    case 'name':
      if (Array.isArray(parent)) return [];
      return LITERAL_NAME.test(step.name)
        ? walk(`$.${step.name}`, parent)
        : everyKey().filter((key) => key === step.name);
  }
}

function spend(budget: VisitBudget, visits: number): void {
  budget.remaining -= visits;
  if (budget.remaining < 0) throw new JsonPathLimitError();
}

const WALKS_PER_CACHE = 2000;
let library: typeof Library | undefined;
let walks = 0;

function walk(path: string, json: object): (string | number)[] {
  // Loaded at first use: most runs of `check` meet no path.
  library ??= createRequire(import.meta.url)('jsonpath-plus') as typeof Library;
  // The library keeps every expression that it has seen, and these come from users.
  if (++walks % WALKS_PER_CACHE === 0) library.JSONPath.cache = {};
  return library.JSONPath<(string | number)[]>({ path, json, eval: false, resultType: 'parentProperty' });
}
