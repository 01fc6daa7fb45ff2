import { fieldOf } from '../../flux/view.js';
import type { RelatedRule } from '../../model/rule.js';
import { isNull } from '../../syntax/go-yaml/scalar-type.js';
import { dataOf } from './referenced-data.js';
import { readValuesDocument, type ValuesDocument } from './values-document.js';
import { valuesReferencesOf } from './values-references.js';

export const valuesNotAMap: RelatedRule = {
  id: 'values-not-a-map',
  summary: 'The data of a valuesFrom entry without a targetPath is not one YAML map',
  severity: 'warn',
  kinds: ['HelmRelease'],
  needs: 'data',
  *check(subject) {
    for (const reference of valuesReferencesOf(subject)) {
      const data = reference.targetPath === '' ? dataOf(subject, reference) : undefined;
      const document = data ? readValuesDocument(data) : undefined;
      const message = document && problemWith(document);
      if (message) yield { field: fieldOf(reference.entry, 'valuesKey'), message };
    }
  },
};

function problemWith(document: ValuesDocument): string | undefined {
  if ('errorLine' in document) {
    return `the data is not YAML at its line ${document.errorLine}; check indentation and quotes`;
  }
  if (document.root.type !== 'map' && !isNull(document.root)) {
    return 'the data is not a YAML map; make it one, or add a targetPath for a single value';
  }
  if (document.unreadLine === undefined) return undefined;
  return `Flux reads one document and drops the data from its line ${document.unreadLine}; make it all one map`;
}
