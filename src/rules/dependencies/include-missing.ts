import type { RelatedRule } from '../../model/rule.js';
import { missingDependenciesOf } from './missing-dependencies.js';

export const includeMissing: RelatedRule = {
  id: 'include-missing',
  summary: 'An include names no GitRepository of its namespace',
  severity: 'warn',
  kinds: ['GitRepository'],
  needs: 'related',
  looksAt: 'cluster',
  *check(subject) {
    for (const missing of missingDependenciesOf(subject, ['OCIRepository', 'Bucket', 'HelmRepository'])) {
      const { field, name, namespace, actualKind, actualNamespace } = missing;
      let reason = 'is no GitRepository of this namespace, so no artifact is built; create it or correct the name';
      if (actualKind) reason = `is of kind ${actualKind}, and only a GitRepository can be included; name one`;
      if (actualNamespace)
        reason = `is in namespace "${actualNamespace}", and includes do not cross namespaces; create it in "${namespace}"`;
      yield { field, message: `"${name}" ${reason}` };
    }
  },
};
