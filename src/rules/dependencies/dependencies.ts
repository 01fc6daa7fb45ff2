import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { fieldOf } from '../../flux/view.js';
import { asRepository } from '../../flux/views/git-repository.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import type { Subject } from '../../model/subject.js';
import type { FieldPath } from '../../syntax/json.js';
import { limited } from '../limits.js';
import type { Reference } from '../lookup.js';
import { settled } from '../unfinished.js';

/** An object of its owner's kind that the owner waits for: a `dependsOn` entry, or a GitRepository's include. */
export interface Dependency extends Reference {
  /** Of the name. */
  readonly field: FieldPath;
  /** A `readyExpr` may pass while the dependency is not ready, so it can break a cycle. */
  readonly needsReady: boolean;
}

/** Only the object under review has bounds. */
export type Dependent = Pick<Subject, 'kind' | 'object' | 'fromFile'> & Partial<Pick<Subject, 'bounds'>>;

export function dependenciesOf(owner: Dependent): Dependency[] {
  const { kind, object, bounds } = owner;
  const within = <Entry>(list: readonly Entry[], key: string): readonly Entry[] =>
    bounds ? limited({ bounds }, list, ['spec', key]) : list;
  const own = namespaceOf(object);
  if (kind === 'GitRepository') {
    return within(asRepository(object).spec.include, 'include').flatMap(({ repository }) => {
      const name = settled(owner, repository.name);
      return name ? { field: fieldOf(repository, 'name'), kind, name, namespace: own, needsReady: true } : [];
    });
  }
  const { spec } = kind === 'HelmRelease' ? asRelease(object) : asKustomization(object);
  return within(spec.dependsOn, 'dependsOn').flatMap((entry) => {
    const name = settled(owner, entry.name);
    const namespace = entry.namespace ? settled(owner, entry.namespace) : own;
    if (!name || namespace === undefined) return [];
    return { field: fieldOf(entry, 'name'), kind, name, namespace, needsReady: !entry.readyExpr };
  });
}

export function isOn(object: unknown, { name, namespace }: Dependency): boolean {
  return name === nameOf(object) && namespace === namespaceOf(object);
}
