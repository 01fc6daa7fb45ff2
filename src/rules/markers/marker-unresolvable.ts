import { RESOLVE_MARKERS } from '../../flux/annotations.js';
import { markedPatchesOf, MAX_MARKED_KIB } from '../../flux/marked-patches.js';
import { annotationField } from '../../flux/metadata.js';
import type { ObjectRule } from '../../model/rule.js';
import { markedScalarsOf } from '../../syntax/marked-scalars.js';
import { parsePolicyReference } from '../../syntax/markers.js';

export const markerUnresolvable: ObjectRule = {
  id: 'marker-unresolvable',
  summary: 'A marker that fluxgate is asked to resolve marks no value, or names no policy',
  severity: 'deny',
  kinds: ['HelmRelease', 'Kustomization'],
  *check({ kind, object, fromFile }) {
    const patches = markedPatchesOf(kind, object);
    if (!patches) {
      const message = `the patches with markers are over ${MAX_MARKED_KIB} KiB in all; move the marked values to a small patch`;
      yield { field: annotationField(RESOLVE_MARKERS), message };
    }
    for (const { field, text } of patches ?? []) {
      if (fromFile && text.includes('${')) continue;
      for (const marked of markedScalarsOf(text)) {
        const { reference, line, column } = marked;
        const policy = parsePolicyReference(reference);
        const message = 'problem' in marked ? marked.problem : 'error' in policy && policy.error;
        if (message) yield { field, line, column, message, evidence: `${reference} ${message}` };
      }
    }
  },
};
