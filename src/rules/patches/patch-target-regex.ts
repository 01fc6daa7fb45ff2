import type { ObjectRule } from '../../model/rule.js';
import { targetPatternError } from '../../syntax/patch/target-pattern.js';
import { entriesOf, PATCHED_KINDS } from './entries.js';
import { PATTERN_KEYS } from './target.js';
import { quote } from './wording.js';

const GLOB = /^[\w.*-]+$/;
const BARE_STAR = /(?<!\.)\*+/g;

export const patchTargetRegex: ObjectRule = {
  id: 'patch-target-regex',
  summary: "A target's group, version, kind, name and namespace are RE2 expressions",
  severity: 'deny',
  kinds: PATCHED_KINDS,
  *check(subject) {
    for (const { field, target, reading } of entriesOf(subject)) {
      if (!target) continue;
      for (const key of PATTERN_KEYS) {
        const pattern = target[key];
        if (pattern === undefined) continue;
        const error = targetPatternError(pattern);
        const unglobbed = pattern.includes('*') && GLOB.test(pattern) ? pattern.replace(BARE_STAR, '.*') : pattern;
        if (error === undefined && unglobbed === pattern) continue;
        const message =
          unglobbed === pattern
            ? `${quote(pattern)} is not an RE2 expression (${error}); ${adviceFor(pattern)}`
            : `${quote(pattern)} is read as a regular expression, not a glob; write ${quote(unglobbed)}`;
        // kustomize never looks at the target of a patch that holds nothing.
        const doubtful = error === undefined || reading.patch.type === 'empty';
        yield { field: [...field, 'target', key], message, evidence: pattern, doubtful };
      }
    }
  },
};

function adviceFor(pattern: string): string {
  if (/\(\?<?[=!]|\\[1-9]/.test(pattern))
    return 'RE2 has no lookaround or backreference, so list the names or use labelSelector';
  return /\{\d/.test(pattern)
    ? 'keep a repeat count within 1000, or write +'
    : 'fix it, or escape the character with a backslash';
}
