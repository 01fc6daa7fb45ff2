import { fieldOf } from '../../flux/view.js';
import type { ObjectRule } from '../../model/rule.js';
import type { FieldPath } from '../../syntax/json.js';
import { valuesReferencesOf } from './values-references.js';

export const valuesTargetConflict: ObjectRule = {
  id: 'values-target-conflict',
  summary: 'Two valuesFrom entries have target paths that overwrite or block each other',
  severity: 'warn',
  kinds: ['HelmRelease'],
  *check(subject) {
    const entries = valuesReferencesOf(subject).flatMap(({ entry, target, optional }, index) => {
      // An optional entry on the same path is the usual way to override a default.
      return target && !optional ? { entry, target, index } : [];
    });
    for (const [position, { entry, target }] of entries.entries()) {
      for (const later of entries.slice(position + 1)) {
        const problem = conflict(target, later.target);
        if (!problem) continue;
        yield {
          field: fieldOf(entry, 'targetPath'),
          message: `valuesFrom[${later.index}] ${problem}; change one path`,
        };
        break;
      }
    }
  },
};

function conflict(earlier: FieldPath, later: FieldPath): string | undefined {
  const fork = later.findIndex((step, depth) => step !== earlier[depth]);
  if (fork === -1) return 'comes later and replaces this value';
  // The earlier value may be a list, written `{a,b}`.
  if (fork === earlier.length)
    return typeof later[fork] === 'string' ? 'needs a map where this sets a value' : undefined;
  return typeof earlier[fork] === typeof later[fork] ? undefined : 'and this take one key as a list and as a map';
}
