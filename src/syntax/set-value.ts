import { type FieldPath, isObject, type Json, type JsonObject, put, valueAt } from './json.js';
import { wholeNumber } from './large-integers.js';
import { parseSetPath } from './set-path.js';

/** One `path=value` of Helm's `--set`. */
export interface Assignment {
  readonly path: FieldPath;
  readonly value: Json;
  /** The digits, where Helm makes an integer of them. A values file would give a float, which prints otherwise. */
  readonly integer?: string;
}

const ASSIGNMENT = /((?:\\.|[^\\=,])+)=(?:\{((?:\\.|[^\\}])*)\}|((?:\\.|[^\\,])*))(?:,|\\?$)/suy;
// An index fills its list with nulls up to there.
const MAX_PADDING = 1_000_000;
const LIST_ITEM = /(?:^|,)((?:\\.|[^\\,])*)/gsu;

/** What Flux makes of a `targetPath` and its text. Undefined where Helm's parser fails, or past a limit. */
export function assignmentsOf(targetPath: string, text: string): Assignment[] | undefined {
  const isQuoted = /^'.*'$|^".*"$|^['"]$/s.test(text);
  const line = `${targetPath}=${isQuoted ? text.replace(/^['"]+|(?<!['"])['"]+$/g, '') : text}`;
  const read = (escaped: string): Omit<Assignment, 'path'> => {
    const value = escaped.replace(/\\(.)/gsu, '$1');
    return isQuoted ? { value } : typed(value);
  };

  const assignments: Assignment[] = [];
  let padding = 0;
  for (let at = 0; at < line.length; at = ASSIGNMENT.lastIndex) {
    ASSIGNMENT.lastIndex = at;
    const [, key, list, single = ''] = ASSIGNMENT.exec(line) ?? [];
    const path = parseSetPath(key ?? '');
    if (!Array.isArray(path) || single.startsWith('{')) return undefined;
    const items = [...(list?.matchAll(LIST_ITEM) ?? [])].map(([, item = '']) => read(item));
    for (const step of path) padding += typeof step === 'number' ? step : 0;
    if (padding > MAX_PADDING) return undefined;
    assignments.push({ path, ...(list === undefined ? read(single) : { value: items.map(({ value }) => value) }) });
    for (const [index, item] of items.entries())
      if (item.integer) assignments.push({ path: [...(path as FieldPath), index], ...item });
  }
  return assignments;
}

function typed(text: string): Omit<Assignment, 'path'> {
  if (/^(?:true|false|null)$/i.test(text)) return { value: JSON.parse(text.toLowerCase()) as Json };
  const isInteger = /^(?:0|[1-9]\d*|[+-]\d+)$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  return isInteger ? { value: wholeNumber(BigInt(text)), integer: text } : { value: text };
}

/** Changes `root` in place, as Helm does. False where a value of another type is in the way. */
export function assign(root: JsonObject, { path, value }: Assignment): boolean {
  let container: Json = root;
  for (const [depth, step] of path.entries()) {
    if (typeof step === 'number' ? !Array.isArray(container) : !isObject(container)) return false;
    while (Array.isArray(container) && container.length <= Number(step)) container.push(null);
    const next = path[depth + 1];
    const empty = typeof next === 'number' ? [] : {};
    container = put(container, step, next === undefined ? value : (valueAt(container, step) ?? empty));
  }
  return true;
}

/** The other way round from `parseSetPath`. */
export function formatSetPath(path: FieldPath): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.replace(/[\\.[=,]/g, '\\$&')}`));
  return steps.join('').slice(1);
}
