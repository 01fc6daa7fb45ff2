import { fieldOf } from '../../flux/view.js';
import { asHelmRepository } from '../../flux/views/helm-repository.js';
import type { ObjectRule } from '../../model/rule.js';
import { settled } from '../unfinished.js';

export const helmRepositoryIgnored: ObjectRule = {
  id: 'helm-repository-ignored',
  summary: 'A HelmRepository with an index has a field that only an OCI one reads',
  severity: 'warn',
  kinds: ['HelmRepository'],
  *check(subject) {
    const { spec } = asHelmRepository(subject.object);
    if (!/^https?:\/\//.test(spec.url ?? '') || spec.type === 'oci') return;

    // Beside http:// it is ignored too, but what it asks for happens anyway.
    if (spec.insecure && spec.url?.startsWith('https://')) {
      const message = 'only "type: oci" reads this; to trust a private CA, set certSecretRef';
      yield { field: fieldOf(spec, 'insecure'), message };
    }
    if ((settled(subject, spec.provider) ?? 'generic') !== 'generic') {
      yield { field: fieldOf(spec, 'provider'), message: 'only "type: oci" reads this; to log in, set secretRef' };
    }
  },
};
