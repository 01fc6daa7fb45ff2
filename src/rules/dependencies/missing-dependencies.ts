import { namespaceOf } from '../../flux/metadata.js';
import type { RelatedSubject } from '../../model/subject.js';
import { likelyTargets, namesakesOf, possibleTargets } from '../lookup.js';
import { mayBeSubstituted } from '../unfinished.js';
import { dependenciesOf, type Dependency } from './dependencies.js';

export interface MissingDependency extends Dependency {
  /** The kind that has this name instead. */
  readonly actualKind?: string;
  /** The namespace that has this object instead. */
  readonly actualNamespace?: string;
}

/** Files may show only a part of a cluster, so there a dependency is missing only if a look-alike explains it. */
export function* missingDependenciesOf(
  subject: RelatedSubject,
  otherKinds: readonly string[],
): Iterable<MissingDependency> {
  const { object, related } = subject;
  for (const dependency of dependenciesOf(subject)) {
    if (mayBeSubstituted(subject, dependency.namespace) || possibleTargets(related, dependency).length > 0) continue;

    // kustomize may put the objects of a file in another namespace than they name, though all in the same one.
    const namesakes = namesakesOf(related, dependency);
    if (!related.complete && namesakes.some((one) => one !== object && namespaceOf(one) === namespaceOf(object))) {
      continue;
    }
    const stray = namesakes.find(
      (one) => one !== object && related.together(object, one) && !mayBeSubstituted(subject, namespaceOf(one)),
    );
    const actualKind = otherKinds.find(
      (kind) =>
        likelyTargets(related, object, { ...dependency, kind }).length > 0 ||
        namesakesOf(related, { ...dependency, kind }).some((one) => related.together(object, one)),
    );

    if (stray) yield { ...dependency, actualNamespace: namespaceOf(stray) };
    else if (related.complete || (actualKind && namesakes.length === 0)) yield { ...dependency, actualKind };
  }
}
