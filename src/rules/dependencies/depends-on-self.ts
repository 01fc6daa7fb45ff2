import type { ObjectRule } from '../../model/rule.js';
import { dependenciesOf, isOn } from './dependencies.js';

export const dependsOnSelf: ObjectRule = {
  id: 'depends-on-self',
  summary: 'A HelmRelease or Kustomization depends on itself',
  severity: 'deny',
  kinds: ['HelmRelease', 'Kustomization'],
  *check(subject) {
    for (const dependency of dependenciesOf(subject)) {
      if (!dependency.needsReady || !isOn(subject.object, dependency)) continue;
      const message = `the ${subject.kind} waits for itself and never becomes ready; name another, or remove the entry`;
      yield { field: dependency.field, message };
    }
  },
};
