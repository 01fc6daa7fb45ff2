import type { ObjectRule } from '../../model/rule.js';
import { dependenciesOf, isOn } from './dependencies.js';

export const includeSelf: ObjectRule = {
  id: 'include-self',
  summary: 'A GitRepository includes itself',
  severity: 'deny',
  kinds: ['GitRepository'],
  *check(subject) {
    for (const { field } of dependenciesOf(subject).filter((include) => isOn(subject.object, include))) {
      yield { field, message: 'the repository waits for its own artifact; name another GitRepository' };
    }
  },
};
