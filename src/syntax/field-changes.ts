import { isDeepStrictEqual } from 'node:util';
import { type FieldPath, formatField, isObject, type Json, valueAt } from './json.js';
import { isNumeric } from './large-integers.js';

/** One field that differs between two versions of an object. A side is undefined where it lacks the field. */
export interface FieldChange {
  /** With list entries by their identity, as in `containers[name=app].image`. */
  readonly name: string;
  readonly before: Json | undefined;
  readonly after: Json | undefined;
  /** The path on each side. They differ where an entry has moved. */
  readonly fieldBefore: FieldPath;
  readonly field: FieldPath;
}

type Where = Pick<FieldChange, 'name' | 'field' | 'fieldBefore'>;

// The keys by which Kubernetes' lists tell their entries apart, the likeliest first.
const IDENTITIES = [
  'name',
  'metadata.name',
  'mountPath',
  'containerPort',
  'port',
  'host',
  'path',
  'key',
  'alert',
  'record',
  'type',
];

export function fieldChanges(before: Json | undefined, after: Json | undefined): FieldChange[] {
  return [...changesAt(before, after, { name: '', field: [], fieldBefore: [] })];
}

function* changesAt(before: Json | undefined, after: Json | undefined, where: Where): Iterable<FieldChange> {
  if (before === after) return;
  if (isObject(before) && isObject(after)) {
    for (const key of Object.keys({ ...before, ...after })) {
      const step = formatField([key]);
      const name = where.name + (where.name === '' || step.startsWith('[') ? step : `.${step}`);
      yield* changesAt(valueAt(before, key), valueAt(after, key), below(where, name, key, key));
    }
  } else if (isDeepStrictEqual(before, after)) {
    return;
  } else if (Array.isArray(before) && Array.isArray(after) && [...before, ...after].every(isObject)) {
    yield* changesInList(before, after, where);
  } else {
    yield { ...where, before, after };
  }
}

function* changesInList(before: Json[], after: Json[], where: Where): Iterable<FieldChange> {
  const key = IDENTITIES.find((candidate) => [before, after].every((list) => tellsApart(candidate, list)));
  if (key === undefined) {
    // With as many entries, one was likely edited in its place.
    if (before.length !== after.length) {
      yield { ...where, before, after };
      return;
    }
    for (const at of after.keys())
      yield* changesAt(before[at], after[at], below(where, `${where.name}[${at}]`, at, at));
    return;
  }

  const [oldIds = [], newIds = []] = [before, after].map((list) => list.map((entry) => idOf(entry, key)));
  for (const id of new Set([...oldIds, ...newIds])) {
    const from = oldIds.indexOf(id);
    const to = newIds.indexOf(id);
    yield* changesAt(before[from], after[to], below(where, `${where.name}[${key}=${id}]`, from, to));
  }
  // The order matters to some lists, such as that of init containers.
  const oldOrder = oldIds.filter((id) => newIds.includes(id));
  const newOrder = newIds.filter((id) => oldIds.includes(id));
  if (!isDeepStrictEqual(oldOrder, newOrder)) {
    yield { ...where, name: `${where.name}${ORDER}`, before: oldOrder.join(', '), after: newOrder.join(', ') };
  }
}

/** Ends the name of a change that only moves entries. */
export const ORDER = ' (order)';

function below({ field, fieldBefore }: Where, name: string, from: string | number, to: string | number): Where {
  return { name, fieldBefore: [...fieldBefore, from], field: [...field, to] };
}

function idOf(entry: Json, key: string): string | undefined {
  const id = valueAt(entry, ...key.split('.'));
  return typeof id === 'string' || isNumeric(id) ? String(id) : undefined;
}

function tellsApart(key: string, list: readonly Json[]): boolean {
  const ids = new Set(list.map((entry) => idOf(entry, key)));
  return ids.size === list.length && !ids.has(undefined);
}
