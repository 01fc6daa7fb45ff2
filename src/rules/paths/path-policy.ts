import { PATH_PREFIX, POLICY_PREFIX } from '../../flux/annotations.js';
import { annotationField, annotationOf } from '../../flux/metadata.js';
import { imageMappingsOf, isChartVersionPath, isUsable } from '../../flux/path-annotations.js';
import type { ObjectRule } from '../../model/rule.js';
import { isFragment, mayBeSubstituted } from '../unfinished.js';

export const pathPolicy: ObjectRule = {
  id: 'path-policy',
  summary: 'A path annotation and its policy annotation do not make a pair',
  severity: 'deny',
  kinds: ['HelmRelease'],
  *check(subject) {
    for (const mapping of imageMappingsOf(subject.object)) {
      const { alias, path, policy } = mapping;
      const pathKey = PATH_PREFIX + alias;
      const policyKey = POLICY_PREFIX + alias;
      const field = annotationField(policyKey);
      const text = annotationOf(subject.object, policyKey);

      if (policy && 'error' in policy && !mayBeSubstituted(subject, text)) {
        yield { field, message: policy.error, evidence: text };
      }
      if (isUsable(mapping) && isChartVersionPath(mapping.path) && mapping.policy.part !== 'tag') {
        const { namespace, name } = mapping.policy;
        const message = `only an image's tag can be a chart version; write "${namespace}:${name}:tag"`;
        yield { field, message, doubtful: true };
      }

      if (isFragment(subject)) continue;
      if (!path) yield { field, message: `the policy has no path; add ${pathKey} or remove this annotation` };
      if (!policy) {
        const message = `the path has no ImagePolicy; add ${policyKey} with namespace:name[:tag|name|digest]`;
        yield { field: annotationField(pathKey), message };
      }
    }
  },
};
