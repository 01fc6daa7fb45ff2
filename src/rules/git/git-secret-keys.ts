import type { RelatedRule } from '../../model/rule.js';
import { stringAt } from '../../syntax/json.js';
import { hasKey, holdersOf, isFilledIn } from '../values/referenced-data.js';

export const gitSecretKeys: RelatedRule = {
  id: 'git-secret-keys',
  summary: 'The Secret of a GitRepository over SSH lacks identity or known_hosts',
  severity: 'warn',
  kinds: ['GitRepository'],
  needs: 'data',
  *check(subject) {
    if (!stringAt(subject.object, 'spec', 'url')?.startsWith('ssh://')) return;
    const field = ['spec', 'secretRef', 'name'];
    const name = stringAt(subject.object, ...field);
    const secrets = holdersOf(subject, { kind: 'Secret', name });
    if (secrets.length === 0 || !secrets.every(isFilledIn)) return;

    const missing = ['identity', 'known_hosts'].filter((key) => !secrets.some((secret) => hasKey(secret, key)));
    if (missing.length > 0) {
      yield { field, message: `Secret "${name}" lacks what SSH needs; add ${missing.join(' and ')}` };
    }
  },
};
