import type { FieldPath, Json } from '../syntax/json.js';
import {
  type JsonPath,
  JsonPathLimitError,
  type JsonPathMatch,
  matchJsonPath,
  MAX_VISITS,
  parseJsonPath,
} from '../syntax/jsonpath.js';
import { keysOf } from '../syntax/keys.js';
import { parsePolicyReference, type PolicyReference } from '../syntax/markers.js';
import { memoize } from '../syntax/memoize.js';
import { PATH_PREFIX, POLICY_PREFIX } from './annotations.js';
import { annotationField } from './metadata.js';
import { asObject } from './views/common.js';

export interface Problem {
  /** One line, ready to show. */
  readonly error: string;
}

/** One alias's pair of annotations. A half is undefined when its annotation is missing. */
export interface ImageMapping {
  readonly alias: string;
  readonly path: JsonPath | Problem | undefined;
  readonly policy: PolicyReference | Problem | undefined;
}

export interface UsableMapping extends ImageMapping {
  readonly path: JsonPath;
  readonly policy: PolicyReference;
}

export interface MappedFields {
  readonly alias: string;
  /** Of the path annotation. */
  readonly field: FieldPath;
  readonly path: JsonPath;
  readonly matches: readonly JsonPathMatch[] | Problem;
}

// Each alias costs a read of its ImagePolicy, and the largest charts have a few dozen images.
const MAX_ALIASES = 200;

/** In the order of their aliases, so that the result does not depend on the order of the annotations. */
export function imageMappingsOf(object: unknown): ImageMapping[] {
  const { annotations = {} } = asObject(object).metadata;
  const aliases = new Set<string>();
  for (const key of keysOf(annotations)) {
    if (key.startsWith(PATH_PREFIX)) aliases.add(key.slice(PATH_PREFIX.length));
    else if (key.startsWith(POLICY_PREFIX)) aliases.add(key.slice(POLICY_PREFIX.length));
    if (aliases.size > MAX_ALIASES) break;
  }
  return [...aliases].sort().map((alias, position) => ({
    alias,
    path:
      position === MAX_ALIASES
        ? { error: `an object may have at most ${MAX_ALIASES} aliases; cover several fields with [*]` }
        : read(annotations[PATH_PREFIX + alias], parseImagePath),
    policy: read(annotations[POLICY_PREFIX + alias], parsePolicyReference),
  }));
}

export function isUsable(mapping: ImageMapping): mapping is UsableMapping {
  return [mapping.path, mapping.policy].every((half) => half !== undefined && !('error' in half));
}

/** What each well-formed path selects in the object. The paths share one limit on their work. */
export function mappedFieldsOf(object: unknown): MappedFields[] {
  const budget = { remaining: MAX_VISITS };
  const mapped: MappedFields[] = [];
  for (const { alias, path } of imageMappingsOf(object)) {
    if (!path || 'error' in path) continue;
    const field = annotationField(PATH_PREFIX + alias);
    try {
      mapped.push({ alias, field, path, matches: matchJsonPath(path, object, budget) });
    } catch (error) {
      if (!(error instanceof JsonPathLimitError)) throw error;
      return [...mapped, { alias, field, path, matches: { error: error.message } }];
    }
  }
  return mapped;
}

export function isChartVersionPath(path: JsonPath): boolean {
  return path.steps.length === 4 && startsWith(path, 'spec', 'chart', 'spec', 'version');
}

function read<T>(value: Json | undefined, parse: (text: string) => T): T | Problem | undefined {
  if (value === undefined) return undefined;
  if (value === null) return parse('');
  return typeof value === 'string' ? parse(value) : { error: 'the annotation is not a string; put it in quotes' };
}

const parseImagePath = memoize((text): JsonPath | Problem => {
  const path = parseJsonPath(text);
  if ('error' in path) return { error: `at character ${path.position}: ${path.error}` };
  const allowed = isChartVersionPath(path) || (path.steps.length > 2 && startsWith(path, 'spec', 'values'));
  return allowed ? path : { error: explainRoot(path) };
});

function explainRoot(path: JsonPath): string {
  const rule = 'a path leads below $.spec.values or is $.spec.chart.spec.version';
  if (startsWith(path, 'spec', 'chart')) return `${rule}; nothing else of the chart can be set`;
  if (path.steps.length > 1 && startsWith(path, 'values')) return `${rule}; write $.spec${path.text.slice(1)}`;
  const isObjectField = ['spec', 'metadata', 'status'].some((name) => startsWith(path, name));
  if (isObjectField || path.steps.length === 0) return `${rule}; write one such as $.spec.values.image.tag`;
  return `${rule}; write $.spec.values${path.text.slice(1)}`;
}

function startsWith({ steps }: JsonPath, ...names: string[]): boolean {
  return names.every((name, position) => {
    const step = steps[position];
    return step?.type === 'name' && step.name === name;
  });
}
