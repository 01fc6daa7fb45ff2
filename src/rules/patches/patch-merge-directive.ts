import { textOf } from '../../syntax/go-yaml/nodes.js';
import { isMetadata } from '../../syntax/patch/merge-walk.js';
import { patchTextRule } from './text-rule.js';
import { quote } from './wording.js';

const DIRECTIVES = ['delete', 'replace', 'merge'];
// kubectl knows these; kustomize copies them into the object.
const KUBECTL_ONLY = /^\$(?:retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;

export const patchMergeDirective = patchTextRule({
  id: 'patch-merge-directive',
  summary: '$patch must be delete, replace or merge',
  severity: 'deny',
  inspect({ mergedPairs }, note) {
    for (const { key, value, parent, certain } of mergedPairs) {
      const name = textOf(key);
      if (name === '$patch' && !DIRECTIVES.includes(textOf(value))) {
        // The directive is looked at only in a map that the object has too.
        const inEveryObject = !parent || isMetadata(parent);
        const message = `$patch ${quote(textOf(value))} is unknown; write delete, replace or merge`;
        note({ offset: key.start, message, evidence: textOf(parent?.key), doubtful: !(certain && inEveryObject) });
      } else if (name.startsWith('$') && KUBECTL_ONLY.test(name)) {
        const message = `kustomize does not know ${quote(name)} and copies it into the object; use $patch, or a JSON patch`;
        note({ offset: key.start, message, doubtful: true });
      }
    }
  },
});
