import { IMAGE_FALLBACK, POLICY_PREFIX } from '../../flux/annotations.js';
import { type Kind, kindOf } from '../../flux/kinds.js';
import { markedPatchesOf } from '../../flux/marked-patches.js';
import { annotationField, annotationOf } from '../../flux/metadata.js';
import { imageMappingsOf, isUsable } from '../../flux/path-annotations.js';
import type { FileRule } from '../../model/rule.js';
import { type FieldPath, isObject, type JsonObject } from '../../syntax/json.js';
import { markedScalarsOf } from '../../syntax/marked-scalars.js';
import { parsePolicyReference, type PolicyReference } from '../../syntax/markers.js';
import { namesakesOf } from '../lookup.js';

export const imagePolicyDeadlock: FileRule = {
  id: 'image-policy-deadlock',
  summary: 'An object is applied together with an ImagePolicy that must have an image before it',
  severity: 'warn',
  needs: 'file',
  looksAt: 'kustomizations',
  *check({ manifests }, tree) {
    for (const manifest of manifests) {
      const { value: object } = manifest;
      const kind = kindOf(object);
      if (!kind || !isObject(object)) continue;
      if (annotationOf(object, IMAGE_FALLBACK) === 'git') continue;
      if (tree.isPatchedAt(object, annotationField(IMAGE_FALLBACK))) continue;

      const seen = new Set<string>();
      for (const { field, line, policy } of policiesFollowedBy(kind, object)) {
        const id = `${policy.namespace}/${policy.name}`;
        if (seen.has(id)) continue;
        seen.add(id);
        const isAppliedWithIt = namesakesOf(tree.related, { kind: 'ImagePolicy', name: policy.name })
          .filter((candidate) => ['', policy.namespace].includes(tree.namespaceOf(candidate)))
          .some((candidate) => tree.appliedTogether(object, candidate));
        if (!isAppliedWithIt) continue;
        const problem = `creation is refused until ImagePolicy ${id} has an image, which keeps Flux from applying that policy too`;
        const wayOut = `apply the policy in an earlier Kustomization, or set ${IMAGE_FALLBACK}: git`;
        yield { manifest, field, line, message: `${problem}; ${wayOut}` };
      }
    }
  },
};

function* policiesFollowedBy(
  kind: Kind,
  object: JsonObject,
): Iterable<{ field: FieldPath; line?: number; policy: PolicyReference }> {
  for (const { alias, policy } of kind === 'HelmRelease' ? imageMappingsOf(object).filter(isUsable) : []) {
    yield { field: annotationField(POLICY_PREFIX + alias), policy };
  }
  for (const { field, text } of markedPatchesOf(kind, object) ?? []) {
    for (const { reference, line } of markedScalarsOf(text)) {
      const policy = parsePolicyReference(reference);
      if (!('error' in policy)) yield { field, line, policy };
    }
  }
}
