import { fieldOf } from '../../flux/view.js';
import { asRepository } from '../../flux/views/git-repository.js';
import type { RelatedRule } from '../../model/rule.js';
import { hasKey, holdersOf, isFilledIn } from '../values/referenced-data.js';

export const gitSecretKeys: RelatedRule = {
  id: 'git-secret-keys',
  summary: 'The Secret of a GitRepository over SSH lacks identity or known_hosts',
  severity: 'warn',
  kinds: ['GitRepository'],
  needs: 'data',
  *check(subject) {
    const { url, secretRef } = asRepository(subject.object).spec;
    if (!url?.startsWith('ssh://')) return;
    const { name } = secretRef;
    const secrets = holdersOf(subject, { kind: 'Secret', name });
    if (secrets.length === 0 || !secrets.every(isFilledIn)) return;

    const missing = ['identity', 'known_hosts'].filter((key) => !secrets.some((secret) => hasKey(secret, key)));
    if (missing.length === 0) return;
    const message = `Secret "${name}" lacks what SSH needs; add ${missing.join(' and ')}`;
    yield { field: fieldOf(secretRef, 'name'), message };
  },
};
