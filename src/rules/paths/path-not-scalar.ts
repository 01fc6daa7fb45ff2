import { mappedFieldsOf } from '../../flux/path-annotations.js';
import type { ObjectRule } from '../../model/rule.js';
import { abridgeField } from '../../syntax/keys.js';

export const pathNotScalar: ObjectRule = {
  id: 'path-not-scalar',
  summary: 'A path annotation selects a map or a list, which an image would overwrite',
  severity: 'deny',
  kinds: ['HelmRelease'],
  *check({ object }) {
    for (const { field, path, matches } of mappedFieldsOf(object)) {
      if ('error' in matches) {
        yield { field, message: matches.error };
        continue;
      }
      const match = matches.find(({ value }) => typeof value === 'object' && value !== null);
      if (!match) continue;
      const problem = Array.isArray(match.value)
        ? 'a list; extend the path to one field, as with [0].image'
        : 'a map; extend the path to one field, as with .tag';
      yield { field, message: `${abridgeField(match.field)} is ${problem}`, evidence: path.text };
    }
  },
};
