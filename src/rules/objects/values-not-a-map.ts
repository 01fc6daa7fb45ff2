import { dataOf, readDocument } from '../../flux/referenced-data.js';
import { valuesReferencesOf } from '../../flux/values-references.js';
import type { Rule } from '../../review/rule.js';
import { isObject } from '../../syntax/json.js';

export const valuesNotAMap: Rule = {
  id: 'values-not-a-map',
  summary: 'The data of a valuesFrom entry without a targetPath is not a YAML map',
  severity: 'warn',
  kinds: ['HelmRelease'],
  needs: 'data',
  *check(subject) {
    for (const reference of valuesReferencesOf(subject)) {
      const data = reference.targetPath === '' ? dataOf(subject, reference) : undefined;
      const document = data ? readDocument(data) : undefined;
      if (!document) continue;
      const field = [...reference.field, 'valuesKey'];
      if ('errorLine' in document) {
        yield {
          field,
          message: `the data is not YAML at its line ${document.errorLine}; check indentation and quotes`,
        };
      } else if (document.value !== null && !isObject(document.value)) {
        yield { field, message: 'the data is not a YAML map; make it one, or add a targetPath for a single value' };
      }
    }
  },
};
