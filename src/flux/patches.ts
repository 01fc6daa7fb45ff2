import type { FieldPath, JsonObject } from '../syntax/json.js';
import type { Kind } from './kinds.js';
import { fieldOf, shape, text } from './view.js';
import { asObject } from './views/common.js';
import { asRelease } from './views/helm-release.js';

/** A map whose `patches` and `images` Flux hands to one run of kustomize. */
export interface KustomizeSection {
  readonly field: FieldPath;
  readonly section: JsonObject;
}

export interface PatchText {
  readonly field: FieldPath;
  readonly text: string;
}

/** Each post-renderer of a HelmRelease, or a Kustomization's spec. */
export function* kustomizeSectionsOf(kind: Kind, object: JsonObject): Iterable<KustomizeSection> {
  if (kind === 'Kustomization') {
    const section = asObject(object).spec;
    if (section) yield { field: ['spec'], section };
  } else if (kind === 'HelmRelease') {
    for (const renderer of asRelease(object).spec.postRenderers) {
      if (renderer.kustomize) yield { field: fieldOf(renderer, 'kustomize'), section: renderer.kustomize };
    }
  }
}

const asPatchEntry = shape({ patch: text }).view;

/** The `patch` string of each entry that has one. */
export function* patchTextsOf(kind: Kind, object: JsonObject): Iterable<PatchText> {
  for (const { field, section } of kustomizeSectionsOf(kind, object)) {
    if (!Array.isArray(section.patches)) continue;
    for (const [index, entry] of section.patches.entries()) {
      const { patch } = asPatchEntry(entry);
      if (patch !== undefined) yield { field: [...field, 'patches', index, 'patch'], text: patch };
    }
  }
}
