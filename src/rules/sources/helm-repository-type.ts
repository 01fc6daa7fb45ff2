import { fieldOf } from '../../flux/view.js';
import { asHelmRepository } from '../../flux/views/helm-repository.js';
import type { ObjectRule } from '../../model/rule.js';
import { mayBeSubstituted } from '../unfinished.js';

export const helmRepositoryType: ObjectRule = {
  id: 'helm-repository-type',
  summary: "A HelmRepository's type does not fit its URL",
  severity: 'deny',
  kinds: ['HelmRepository'],
  *check(subject) {
    const { spec } = asHelmRepository(subject.object);
    const { url = '', type } = spec;
    if (mayBeSubstituted(subject, type)) return;

    const fault = { field: fieldOf(spec, 'type'), evidence: url };
    if (url.startsWith('oci://') && type !== 'oci') {
      yield { ...fault, message: 'an oci:// URL has no index to fetch; write "type: oci"' };
    }
    if (/^https?:\/\//.test(url) && type === 'oci') {
      yield { ...fault, message: 'this type needs a URL that starts with oci://; write that, or remove the type' };
    }
  },
};
