import type { RelatedRule } from '../../model/rule.js';
import { missingDependenciesOf } from './missing-dependencies.js';

export const dependsOnMissing: RelatedRule = {
  id: 'depends-on-missing',
  summary: 'A dependsOn entry names an object of another kind or namespace, or none',
  severity: 'warn',
  kinds: ['HelmRelease', 'Kustomization'],
  needs: 'related',
  *check(subject) {
    const { kind } = subject;
    const otherKind = kind === 'HelmRelease' ? 'Kustomization' : 'HelmRelease';
    for (const { field, name, namespace, actualKind, actualNamespace } of missingDependenciesOf(subject, [otherKind])) {
      const reason = actualNamespace
        ? `is not in namespace "${namespace}"; write namespace: ${actualNamespace}`
        : actualKind
          ? `is a ${actualKind}, and a ${kind} can depend only on a ${kind}; name one, or order their Kustomizations`
          : `is no ${kind} in namespace "${namespace}", so this one waits; create it or correct the name`;
      yield { field, message: `"${name}" ${reason}` };
    }
  },
};
