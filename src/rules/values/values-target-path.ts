import { fieldOf } from '../../flux/view.js';
import type { ObjectRule } from '../../model/rule.js';
import type { FieldPath } from '../../syntax/json.js';
import { parseSetPath } from '../../syntax/set-path.js';
import { valuesReferencesOf } from './values-references.js';

export const valuesTargetPath: ObjectRule = {
  id: 'values-target-path',
  summary: "A valuesFrom targetPath is not a path in Helm's --set grammar",
  severity: 'deny',
  kinds: ['HelmRelease'],
  *check(subject) {
    for (const { entry, targetPath } of valuesReferencesOf(subject)) {
      if (!targetPath) continue;
      const field = fieldOf(entry, 'targetPath');
      const steps = parseSetPath(targetPath);
      if ('error' in steps) {
        yield { field, message: `at character ${steps.position}: ${steps.error}`, evidence: targetPath };
        continue;
      }
      const message = surpriseIn(steps);
      if (message) yield { field, message, doubtful: true };
    }
  },
};

function surpriseIn(steps: FieldPath): string | undefined {
  const keys = steps.filter((step) => typeof step === 'string');
  if (keys[0] === '$') return 'Helm takes "$" as a key, not as a JSONPath root; remove "$."';
  if (keys[0] === 'Values' || (keys[0] === 'spec' && keys[1] === 'values')) {
    return `the path already starts inside the values; remove "${keys[0] === 'spec' ? 'spec.values' : 'Values'}."`;
  }
  if (keys.slice(0, -1).some((key) => key.endsWith('\\'))) {
    return 'two backslashes leave the dot unescaped; write one, in a plain or single-quoted YAML string';
  }
  if (keys.slice(1).some((key) => /^(io|com|org|net|dev|sh)\//.test(key))) {
    return 'Helm splits the domain at its dots into nested keys; write each dot of the key as "\\."';
  }
  return undefined;
}
