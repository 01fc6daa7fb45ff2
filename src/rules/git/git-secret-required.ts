import { contentOf, fieldOf } from '../../flux/view.js';
import { asRepository } from '../../flux/views/git-repository.js';
import type { ObjectRule } from '../../model/rule.js';
import { isFragment } from '../unfinished.js';

export const gitSecretRequired: ObjectRule = {
  id: 'git-secret-required',
  summary: 'A GitRepository over SSH or with the github provider has no secretRef',
  severity: 'deny',
  kinds: ['GitRepository'],
  *check(subject) {
    const { url, provider, secretRef } = asRepository(subject.object).spec;
    const field = fieldOf(secretRef);
    if (contentOf(secretRef, 'name') || isFragment(subject)) return;
    if (url?.startsWith('ssh://')) {
      const message =
        'SSH needs an identity and known_hosts, even for a public repository; add secretRef, or use https://';
      yield { field, message };
    } else if (provider === 'github') {
      yield { field, message: "provider github needs the GitHub App's keys; add secretRef, or remove provider" };
    }
  },
};
