import { isKustomizeConfig } from '../../flux/kustomize-config.js';
import type { FileRule } from '../../model/rule.js';
import { type FieldPath, type Json, listAt, stringAt } from '../../syntax/json.js';
import { findMarkers } from '../../syntax/markers.js';
import { USE_REPLACEMENTS } from './marker-comments.js';

const message = `a marker inside a patch string is never updated; ${USE_REPLACEMENTS}`;

export const markerInKustomizationPatch: FileRule = {
  id: 'marker-in-kustomization-patch',
  summary: "An image marker in a kustomization.yaml's patch string, which is never updated",
  severity: 'warn',
  needs: 'file',
  *check({ path, manifests }) {
    for (const manifest of manifests) {
      if (!isKustomizeConfig(path, manifest.value)) continue;
      for (const field of patchFieldsOf(manifest.value)) {
        for (const { line, column } of findMarkers(stringAt(manifest.value, ...field) ?? '')) {
          yield { manifest, field, line, column, message };
        }
      }
    }
  },
};

function* patchFieldsOf(kustomization: Json): Iterable<FieldPath> {
  for (const list of ['patches', 'patchesJson6902', 'patchesStrategicMerge']) {
    for (const [index, entry] of listAt(kustomization, list).entries()) {
      yield typeof entry === 'string' ? [list, index] : [list, index, 'patch'];
    }
  }
}
