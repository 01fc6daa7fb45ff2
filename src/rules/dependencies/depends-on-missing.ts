import type { RelatedRule } from '../../model/rule.js';
import { missingDependenciesOf } from './missing-dependencies.js';

export const dependsOnMissing: RelatedRule = {
  id: 'depends-on-missing',
  summary: 'A dependsOn entry names an object of another kind or namespace, or none',
  severity: 'warn',
  kinds: ['HelmRelease', 'Kustomization'],
  needs: 'related',
  looksAt: 'cluster',
  *check(subject) {
    const { kind } = subject;
    const otherKind = kind === 'HelmRelease' ? 'Kustomization' : 'HelmRelease';
    for (const { field, name, namespace, actualKind, actualNamespace } of missingDependenciesOf(subject, [otherKind])) {
      let reason = `is no ${kind} in namespace "${namespace}", so this one waits; create it or correct the name`;
      if (actualKind)
        reason = `is a ${actualKind}, and a ${kind} can depend only on a ${kind}; name one, or order their Kustomizations`;
      if (actualNamespace) reason = `is not in namespace "${namespace}"; write namespace: ${actualNamespace}`;
      yield { field, message: `"${name}" ${reason}` };
    }
  },
};
