import type { ObjectRule } from '../../model/rule.js';
import { stringAt, valueAt } from '../../syntax/json.js';
import { isFragment } from '../unfinished.js';

export const gitSecretRequired: ObjectRule = {
  id: 'git-secret-required',
  summary: 'A GitRepository over SSH or with the github provider has no secretRef',
  severity: 'deny',
  kinds: ['GitRepository'],
  *check(subject) {
    const { object } = subject;
    const field = ['spec', 'secretRef'];
    if (valueAt(object, ...field, 'name') || isFragment(subject)) return;
    if (stringAt(object, 'spec', 'url')?.startsWith('ssh://')) {
      const message =
        'SSH needs an identity and known_hosts, even for a public repository; add secretRef, or use https://';
      yield { field, message };
    } else if (stringAt(object, 'spec', 'provider') === 'github') {
      yield { field, message: "provider github needs the GitHub App's keys; add secretRef, or remove provider" };
    }
  },
};
