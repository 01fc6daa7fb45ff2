import { namespaceOf } from '../../flux/metadata.js';
import { fieldOf } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { RelatedRule } from '../../model/rule.js';
import { namesakesOf, possibleTargets } from '../lookup.js';
import { mayBeSubstituted } from '../unfinished.js';
import { hasKey, holdersOf, isReplicated } from './referenced-data.js';
import { valuesReferencesOf } from './values-references.js';

export const valuesNotFound: RelatedRule = {
  id: 'values-not-found',
  summary: 'The object of a valuesFrom entry is in another namespace or of the other kind',
  severity: 'warn',
  kinds: ['HelmRelease'],
  needs: 'data',
  looksAt: 'cluster',
  *check(subject) {
    const { object, related } = subject;
    const namespace = namespaceOf(object);
    if (mayBeSubstituted(subject, namespace)) return;
    const { targetNamespace } = asRelease(object).spec;
    const references = valuesReferencesOf(subject);

    for (const { entry, kind, name, key, optional } of references) {
      if (optional || !name || (kind !== 'ConfigMap' && kind !== 'Secret')) continue;
      if (possibleTargets(related, { kind, name, namespace }).length > 0) continue;

      // Absence alone proves nothing in files: generators and other controllers make these objects too.
      const stray = namesakesOf(related, { kind, name }).find(
        (holder) =>
          !isReplicated(holder) &&
          !mayBeSubstituted(subject, namespaceOf(holder)) &&
          (namespaceOf(holder) === targetNamespace || related.together(object, holder)),
      );
      if (stray) {
        const where = `${kind} "${name}" is in namespace "${namespaceOf(stray)}"`;
        const message = `${where}, but Flux looks beside the HelmRelease; move it to "${namespace}"`;
        yield { field: fieldOf(entry, 'name'), message };
        continue;
      }

      const other = kind === 'Secret' ? 'ConfigMap' : 'Secret';
      if (!key || references.some((one) => one.kind === other && one.name === name)) continue;
      if (holdersOf(subject, { kind: other, name }).some((holder) => hasKey(holder, key))) {
        yield {
          field: fieldOf(entry, 'kind'),
          message: `"${name}" is a ${other}, not a ${kind}; write kind: ${other}`,
        };
      }
    }
  },
};
