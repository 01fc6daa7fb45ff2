import type { FieldPath, JsonObject } from '../syntax/json.js';
import type { Kind } from './kinds.js';
import { fieldOf, map, shape, text } from './view.js';
import { asObject } from './views/common.js';
import { asRelease } from './views/helm-release.js';

/** A map whose `patches` and `images` Flux hands to one run of kustomize. */
export interface KustomizeSection {
  readonly field: FieldPath;
  readonly section: JsonObject;
}

export interface PatchEntry {
  /** Of the entry, not of its `patch` string. */
  readonly field: FieldPath;
  readonly text: string;
  readonly target: JsonObject | undefined;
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

const asPatchEntry = shape({ patch: text, target: map }).view;

/** Entries without a `patch` string are left out. */
export function* patchEntriesOf(kind: Kind, object: JsonObject): Iterable<PatchEntry> {
  for (const { field, section } of kustomizeSectionsOf(kind, object)) {
    if (!Array.isArray(section.patches)) continue;
    for (const [index, entry] of section.patches.entries()) {
      const { patch: text, target } = asPatchEntry(entry);
      if (text !== undefined) yield { field: [...field, 'patches', index], text, target };
    }
  }
}
