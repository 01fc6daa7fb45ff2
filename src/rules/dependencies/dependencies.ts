import { nameOf, namespaceOf } from '../../flux/metadata.js';
import type { Subject } from '../../model/subject.js';
import { type FieldPath, stringAt } from '../../syntax/json.js';
import { entryFields } from '../limits.js';
import type { Reference } from '../lookup.js';
import { settledStringAt } from '../unfinished.js';

/** An object of its owner's kind that the owner waits for: a `dependsOn` entry, or a GitRepository's include. */
export interface Dependency extends Reference {
  /** Of the name. */
  readonly field: FieldPath;
  readonly namesNamespace: boolean;
  /** A `readyExpr` may pass while the dependency is not ready, so it can break a cycle. */
  readonly needsReady: boolean;
}

export type Dependent = Pick<Subject, 'kind' | 'object' | 'fromFile'>;

export function dependenciesOf(owner: Dependent): Dependency[] {
  const { kind, object } = owner;
  const references =
    kind === 'GitRepository'
      ? entryFields(object, 'spec', 'include').map((entry) => [...entry, 'repository'])
      : entryFields(object, 'spec', 'dependsOn');

  return references.flatMap((reference) => {
    const field = [...reference, 'name'];
    const name = settledStringAt(owner, ...field);
    const namesNamespace = kind !== 'GitRepository' && !!stringAt(object, ...reference, 'namespace');
    const namespace = namesNamespace ? settledStringAt(owner, ...reference, 'namespace') : namespaceOf(object);
    if (!name || namespace === undefined) return [];
    return { field, kind, name, namespace, namesNamespace, needsReady: !stringAt(object, ...reference, 'readyExpr') };
  });
}

export function isOn(object: unknown, { name, namespace }: Dependency): boolean {
  return name === nameOf(object) && namespace === namespaceOf(object);
}
