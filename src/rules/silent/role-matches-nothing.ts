import { affectedIn, holdsPlaceholder } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { byType, namesAt } from '../references/fields.js';

// The API server stores any text there, and compares it letter for letter.
const FORMS = [
  {
    list: 'apiGroups',
    form: /^(?!(?:core|v1)$)[a-z\d.*-]+$/,
    advice: `write the group without a version, and "" for the core one`,
  },
  { list: 'resources', form: /^[^\sA-Z,]+$/, advice: 'write one plural in lower case' },
  { list: 'verbs', form: /^[^\sA-Z,]+$/, advice: 'write one verb in lower case' },
];

const isRole = byType({ 'Role.rbac.authorization.k8s.io ClusterRole.rbac.authorization.k8s.io': true });

export const roleMatchesNothing: BuildRule = {
  id: 'role-matches-nothing',
  summary: 'A role names an API group, a resource or a verb in a form that no request has',
  severity: 'warn',
  needs: 'build',
  *check(build) {
    for (const object of affectedIn(build)) {
      // A chart from elsewhere is not the author's to mend.
      if (!isRole(object.value) || (object.rendering && !object.rendering.file)) continue;
      for (const { list, form, advice } of FORMS) {
        for (const { name, field } of namesAt(object.value, `rules[].${list}[]`)) {
          if (form.test(name) || holdsPlaceholder(name) || name.includes('${')) continue;
          const remedy = form.test(name.trim()) ? 'remove the space' : advice;
          yield {
            object,
            field,
            message: `${JSON.stringify(name)} matches no request, so it grants nothing; ${remedy}`,
          };
        }
      }
    }
  },
};
