import { fieldOf } from '../../flux/view.js';
import type { RelatedRule } from '../../model/rule.js';
import { valueAt } from '../../syntax/json.js';
import { nearest } from '../../syntax/nearest.js';
import { asHolder, hasKey, holdersOf, isFilledIn } from './referenced-data.js';
import { valuesReferencesOf } from './values-references.js';

export const valuesKeyMissing: RelatedRule = {
  id: 'values-key-missing',
  summary: 'The ConfigMap or Secret of a valuesFrom entry lacks its key',
  severity: 'warn',
  kinds: ['HelmRelease'],
  needs: 'data',
  *check(subject) {
    for (const reference of valuesReferencesOf(subject)) {
      const { kind, name, key } = reference;
      if (reference.optional || key === undefined) continue;
      const holders = holdersOf(subject, reference);
      const [holder] = holders;
      if (!holder || holders.some((one) => hasKey(one, key) || !isFilledIn(one))) continue;

      const { data, stringData, binaryData } = asHolder(holder);
      const keys = Object.keys({ ...data, ...stringData });
      // A Secret's text stays out of messages, its keys included.
      const meant = kind === 'Secret' ? undefined : nearest(key, keys);
      const problem = valueAt(binaryData, key)
        ? `has "${key}" under binaryData, which Flux does not read; move it to data`
        : `has no key "${key}"; ${meant ? `write "${meant}"` : 'add it, or set valuesKey to one that exists'}`;
      yield { field: fieldOf(reference.entry, 'valuesKey'), message: `${kind} "${name}" ${problem}` };
    }
  },
};
