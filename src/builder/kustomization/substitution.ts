import { optsOutOfSubstitution } from '../../flux/post-build.js';
import type { Answer } from '../../flux/versions/answer.js';
import { PLACEHOLDER } from '../../model/build.js';
import type { Retyped, Substitution, SubstitutionFailure, VariableUse } from '../../model/substitution.js';
import { PastLimit } from '../../syntax/cannot-check.js';
import type { Gap } from '../../syntax/cannot-check.js';
import { expand, expressionsIn, type Scope } from '../../syntax/envsubst/expand.js';
import { EnvsubstError, type Expression, isDefaulting, parseTemplate, type Part } from '../../syntax/envsubst/parse.js';
import { yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { isObject, type JsonObject, put, valueAt } from '../../syntax/json.js';
import { isNumeric } from '../../syntax/large-integers.js';
import { type FoundString, stringsHolding } from '../../syntax/strings.js';
import { type Variables } from './variables.js';

// Flux substitutes in an object's whole text and reads the result as YAML, and so does this. Each string is also read
// alone, to learn which field holds which expression.

export interface Printed {
  /** As kustomize printed the object. */
  readonly text: string;
  readonly value: JsonObject;
}

export interface Substituted {
  readonly value: JsonObject;
  readonly substitution?: Substitution;
  /** Why some value is a placeholder, and the flag that would supply it. */
  readonly unchecked?: Gap;
}

/** A string with at least one `${`. */
interface Template extends FoundString {
  readonly parts: readonly Part[];
  readonly expressions: readonly Expression[];
  /** Why it fails alone. */
  readonly error?: EnvsubstError;
}

const TOO_LARGE: Gap = {
  cause: 'limit',
  reason: 'its variables expand to more than fluxgate works out; shorten their values',
};

/** Each try reads the whole object again. */
const MAX_SUSPECTS = 50;

/** Never throws. What is unknown, or makes Flux fail, leaves a placeholder. */
export function substitute(printed: Printed, variables: Variables, failsOnUndefined: Answer): Substituted {
  if (variables.runs === 'no' || optsOutOfSubstitution(printed.value)) return { value: printed.value };
  const untouched: Substitution = { variables: variables.names, uses: [], failures: [], retyped: [] };
  if (!printed.text.includes('$')) return { value: printed.value, substitution: untouched };

  const scope = scopeOf(variables, failsOnUndefined);
  const templates = [...stringsHolding('${', printed.value)].map((found) => readTemplate(found, scope));
  const uses = templates.flatMap((template) => usesIn(template, variables));
  const isUnknown = ({ name, state }: VariableUse): boolean =>
    state === 'unknown' || (state === 'defined' && variables.byName.get(name)?.value === undefined);
  const unchecked = uses.some(isUnknown) ? variables.unchecked : undefined;

  const outcome = expandObject(printed.text, scope);
  if (typeof outcome !== 'string') {
    const retyped = templates.flatMap((template) => retypedIn(template, outcome, variables, scope) ?? []);
    return { value: outcome, substitution: { ...untouched, uses, retyped }, unchecked };
  }

  const value = withPlaceholders(printed.value, scope);
  if (outcome === 'limit') return { value, substitution: { ...untouched, uses }, unchecked: TOO_LARGE };
  const failures =
    outcome === 'expression' ? malformed(templates, variables) : [yamlFailure(printed, templates, variables, scope)];
  return { value, substitution: { ...untouched, uses, failures }, unchecked };
}

function scopeOf({ byName, isOpen }: Variables, failsOnUndefined: Answer): Scope {
  const becomesEmpty = failsOnUndefined === 'no';
  return {
    unknown: PLACEHOLDER,
    valueOf({ name, operator }) {
      if (byName.has(name)) return byName.get(name)?.value;
      if (isOpen) return undefined;
      return becomesEmpty || isDefaulting(operator) ? '' : undefined;
    },
  };
}

/** The object, or the reason that there is none. */
function expandObject(text: string, scope: Scope): JsonObject | SubstitutionFailure['cause'] | 'limit' {
  let expanded: string;
  try {
    expanded = expand(parseTemplate(text), scope);
  } catch (error) {
    return error instanceof EnvsubstError ? 'expression' : 'limit';
  }
  try {
    const value = yamlToJson(expanded);
    return isObject(value) ? value : 'yaml';
  } catch (error) {
    return error instanceof PastLimit ? 'limit' : 'yaml';
  }
}

function readTemplate(found: FoundString, scope: Scope): Template {
  try {
    const parts = parseTemplate(found.text);
    // A template that is kept can be expanded again without a throw.
    expand(parts, scope);
    return { ...found, parts, expressions: expressionsIn(parts) };
  } catch (error) {
    return { ...found, parts: [], expressions: [], error: error instanceof EnvsubstError ? error : undefined };
  }
}

function usesIn({ field, text, expressions }: Template, { byName, isOpen }: Variables): VariableUse[] {
  const otherwise = isOpen ? 'unknown' : 'undefined';
  return expressions.map(({ written, name, operator }) => ({
    field,
    text,
    written,
    name,
    state: byName.has(name) ? 'defined' : otherwise,
    hasDefault: isDefaulting(operator),
  }));
}

function usesSecret(parts: readonly Part[], { byName }: Variables): boolean {
  return expressionsIn(parts).some(({ name }) => byName.get(name)?.isSecret);
}

function isCertain({ expressions }: Template, { byName, isOpen }: Variables): boolean {
  return expressions.every(({ name }) => {
    const variable = byName.get(name);
    return variable ? variable.isCertain && variable.value !== undefined : !isOpen;
  });
}

function retypedIn(template: Template, object: JsonObject, variables: Variables, scope: Scope): Retyped | undefined {
  const { field, parts, expressions } = template;
  const result = valueAt(object, ...field);
  const [first] = expressions;
  if (!first || template.isKey || result === undefined || typeof result === 'string') return undefined;
  const from = expand(parts, scope).trim();
  const isAltered = isNumeric(result) && String(result) !== from && !usesSecret(parts, variables);
  return {
    field,
    written: first.written,
    name: first.name,
    altered: isAltered ? { from, to: String(result) } : undefined,
    isCertain: isCertain(template, variables),
  };
}

function malformed(templates: readonly Template[], variables: Variables): SubstitutionFailure[] {
  const shared = { cause: 'expression', isCertain: variables.runs === 'yes' } as const;
  const failures = templates.flatMap(({ field, error }) =>
    error ? [{ ...shared, field, written: error.excerpt, reason: error.message }] : [],
  );
  if (failures.length > 0) return failures;
  // Each string reads well alone, but not with the escapes or line breaks that kustomize printed into it.
  const field = templates[0]?.field ?? [];
  return [{ ...shared, field, written: '${', reason: 'does not survive the way that kustomize prints it' }];
}

/** Blames the first string whose variables alone break the object. */
function yamlFailure(
  printed: Printed,
  templates: readonly Template[],
  variables: Variables,
  scope: Scope,
): SubstitutionFailure {
  const suspects = templates.flatMap((template) =>
    template.expressions.map((expression) => ({ template, expression })),
  );
  const culprit = suspects.slice(0, MAX_SUSPECTS).find(({ expression: { name } }) => {
    const valueOf = (expression: Expression): string | undefined =>
      expression.name === name ? scope.valueOf(expression) : undefined;
    return expandObject(printed.text, { ...scope, valueOf }) === 'yaml';
  });
  // A variable may be harmless in one string and not in the next. Only one outside quotes and blocks fails alone.
  const sameVariable = suspects.filter(({ expression }) => expression.name === culprit?.expression.name);
  const unquoted = sameVariable.find(
    ({ template }) => !template.text.includes('\n') && expandObject(`key: ${template.text}`, scope) === 'yaml',
  );
  const blamed = unquoted ?? culprit ?? suspects[0];
  return {
    cause: 'yaml',
    field: blamed?.template.field ?? [],
    written: blamed?.expression.written ?? '${',
    reason: 'has a value that breaks the YAML around it',
    isCertain: culprit !== undefined && blamed !== undefined && isCertain(blamed.template, variables),
  };
}

/** For an object that Flux fails on. It keeps its name where it can, so that references to it stay good. */
function withPlaceholders(object: JsonObject, scope: Scope): JsonObject {
  const copy = structuredClone(object);
  for (const found of stringsHolding('${', object)) {
    if (found.isKey) continue;
    const { field, parts } = readTemplate(found, scope);
    const isIdentity = field.length === 2 && field[0] === 'metadata';
    const isKnown = isIdentity && parts.length > 0;
    const expanded = isKnown ? expand(parts, scope) : PLACEHOLDER;
    const text = /^[a-z0-9.-]+$/.test(expanded) ? expanded : PLACEHOLDER;
    put(valueAt(copy, ...field.slice(0, -1)) ?? {}, field.at(-1) ?? '', text);
  }
  return copy;
}
