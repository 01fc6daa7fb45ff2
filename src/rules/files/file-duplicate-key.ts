import { kindOf } from '../../flux/kinds.js';
import { asObject } from '../../flux/views/common.js';
import type { FileRule } from '../../model/rule.js';

export const fileDuplicateKey: FileRule = {
  id: 'file-duplicate-key',
  summary: 'A key that one mapping of a Flux object has twice',
  severity: 'deny',
  needs: 'file',
  isFoundByBuilding: true,
  *check(file, tree) {
    for (const manifest of file.manifests) {
      if (!asObject(manifest.value).apiVersion?.includes('.fluxcd.io/')) continue;
      // Flux 1, and kustomize when it merges a patch, drop one of the values without an error.
      const doubtful = kindOf(manifest.value) === 'Flux1HelmRelease' || tree.isPatch(file);
      const message = 'the mapping already has this key; keep one of the two';
      for (const offset of manifest.repeatedKeys) yield { manifest, offset, field: [], doubtful, message };
    }
  },
};
