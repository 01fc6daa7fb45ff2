import { forEachMap, isMergeKey, repeatedPairs } from '../../syntax/go-yaml/nodes.js';
import { patchTextRule } from './text-rule.js';
import { quote } from './wording.js';

export const patchDuplicateKey = patchTextRule({
  id: 'patch-duplicate-key',
  summary: 'A key should appear once in each map of a patch',
  severity: 'warn',
  inspect({ patch }, note) {
    const operations = patch.operations.map(({ node }) => node);
    const effect = operations.length > 0 ? 'only the last counts' : 'kustomize drops it or fails';
    for (const root of [...operations, ...patch.objects]) {
      forEachMap(root, (map) => {
        for (const { key } of repeatedPairs(map) ?? []) {
          if (key.type !== 'scalar' || isMergeKey(key)) continue;
          const fix = map === root && operations.length > 0 ? 'start each operation with "- "' : 'keep one';
          note({ offset: key.start, message: `the key ${quote(key.value)} is repeated, and ${effect}; ${fix}` });
        }
      });
    }
  },
});
