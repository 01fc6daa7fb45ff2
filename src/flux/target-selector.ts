import { type JsonObject, stringAt } from '../syntax/json.js';
import { parseSelector, type Requirement } from '../syntax/label-selector.js';
import { compileCost, MAX_PATTERN_COST, targetMatcher } from '../syntax/patch/target-pattern.js';
import { splitApiVersion } from './kinds.js';
import { asObject } from './views/common.js';

/** Whether the `target` of an ignore rule selects the object. Without a target, all are; a malformed one selects none. */
export function isSelected(object: JsonObject, target: JsonObject | undefined): boolean {
  const { apiVersion = '', kind, metadata } = asObject(object);
  const names = { ...splitApiVersion(apiVersion), kind, name: metadata.name, namespace: metadata.namespace };
  return (
    Object.entries(names).every(([key, name = '']) => matchesPattern(name, stringAt(target, key))) &&
    matchesSelector(metadata.labels, stringAt(target, 'labelSelector')) &&
    matchesSelector(metadata.annotations, stringAt(target, 'annotationSelector'))
  );
}

function matchesPattern(name: string, pattern: string | undefined): boolean {
  if (!pattern) return true;
  return compileCost(pattern) <= MAX_PATTERN_COST && targetMatcher(pattern)?.matches(name) === true;
}

function matchesSelector(entries: JsonObject | undefined, selector = ''): boolean {
  const requirements = parseSelector(selector);
  return Array.isArray(requirements) && requirements.every((one) => meets(stringAt(entries, one.key), one));
}

function meets(value: string | undefined, { operator, values }: Requirement): boolean {
  if (value === undefined) return ['!', '!=', 'notin'].includes(operator);
  switch (operator) {
    case '!':
      return false;
    case 'exists':
      return true;
    case '!=':
    case 'notin':
      return !values.includes(value);
    case '>':
      return Number.parseInt(value) > Number(values[0]);
    case '<':
      return Number.parseInt(value) < Number(values[0]);
    default:
      return values.includes(value);
  }
}
