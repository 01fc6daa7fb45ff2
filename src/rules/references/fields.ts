import { typeOf } from '../../model/applied.js';
import { type FieldPath, type Json, type JsonObject, listAt, valueAt } from '../../syntax/json.js';
import { memoize } from '../../syntax/memoize.js';

// How the tables of this folder name kinds and fields.

/** By `KIND` in any API group, or by `KIND.GROUP`. The core group is empty. Spaces part the kinds that share an entry. */
export function byType<Entry>(table: Readonly<Record<string, Entry>>): (object: JsonObject) => Entry | undefined {
  const entries = Object.entries(table).flatMap(([types, entry]) =>
    types.split(' ').map((type) => [type, entry] as const),
  );
  const index = new Map(entries);
  return (object) => {
    const { kind, group } = typeOf(object);
    return index.get(`${kind}.${group}`) ?? index.get(kind);
  };
}

/** A name, or a port's number, and where it is written. */
export interface Written {
  readonly name: string;
  readonly field: FieldPath;
}

const stepsOf = memoize((pattern: string) => pattern.split(/\.|(?=\[)/).map((step) => step.split('|')));

/** The fields below `from` that are set and fit a pattern such as `spec.containers|initContainers[].name`. */
export function fieldsAt(object: Json, pattern: string, from: FieldPath = []): FieldPath[] {
  let fields = [from];
  for (const keys of stepsOf(pattern)) {
    fields = fields.flatMap((field) => {
      const steps = keys[0] === '[]' ? [...listAt(object, ...field).keys()] : keys;
      return steps.filter((step) => valueAt(object, ...field, step) !== undefined).map((step) => [...field, step]);
    });
  }
  return fields;
}

export function namesAt(object: Json, pattern: string, from: FieldPath = []): Written[] {
  return fieldsAt(object, pattern, from).flatMap((field) => {
    const value = valueAt(object, ...field);
    const isName = typeof value === 'number' || (typeof value === 'string' && value !== '');
    return isName ? { name: String(value), field } : [];
  });
}

/** The keys of the maps there. */
export function keysAt(object: Json, pattern: string): Written[] {
  return fieldsAt(object, pattern).flatMap((field) =>
    Object.keys(valueAt(object, ...field) ?? {}).map((name) => ({ name, field: [...field, name] })),
  );
}

/** Where an object has its pod's `metadata` and `spec`. */
export const podTemplateOf = byType<FieldPath>({
  'Pod.': [],
  'Deployment.apps StatefulSet.apps DaemonSet.apps ReplicaSet.apps Job.batch Rollout.argoproj.io': ['spec', 'template'],
  'CronJob.batch': ['spec', 'jobTemplate', 'spec', 'template'],
});
