import { SUBSTITUTE } from '../../flux/post-build.js';
import type { BuildRule } from '../../model/rule.js';
import type { SubstitutionFailure } from '../../model/substitution.js';
import { shown } from './uses.js';

export const substitutionFails: BuildRule = {
  id: 'substitution-fails',
  summary: 'An expression that postBuild cannot read, or a value that breaks the YAML around it',
  severity: 'deny',
  needs: 'build',
  explainsGap: true,
  *check({ objects }) {
    for (const object of objects) {
      for (const failure of object.substitution?.failures ?? []) {
        const { field, written, reason, isCertain } = failure;
        const message = `${shown(object, written)} ${reason}, so the Kustomization fails; ${remedyFor(failure)}`;
        yield { object, field, excerpt: written, message, doubtful: !isCertain };
      }
    }
  },
};

function remedyFor({ cause, written }: SubstitutionFailure): string {
  if (cause === 'same-name') return 'rename one of the two';
  if (cause === 'yaml')
    return 'kustomize drops the quotes around it, so put quotes into the value, or use a "|-" block';
  const escape = `write "$\${" to keep the text, or annotate the object with ${SUBSTITUTE}: disabled`;
  return /^\$\{\w+-/.test(written) ? `a name has no "-", and a default follows ":-"; or ${escape}` : escape;
}
