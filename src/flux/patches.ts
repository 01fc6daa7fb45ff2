import { type FieldPath, isObject, type JsonObject, listAt, objectAt, stringAt } from '../syntax/json.js';
import type { Kind } from './kinds.js';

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
    const section = objectAt(object, 'spec');
    if (section) yield { field: ['spec'], section };
  } else if (kind === 'HelmRelease') {
    for (const [index, renderer] of listAt(object, 'spec', 'postRenderers').entries()) {
      const section = isObject(renderer) ? renderer.kustomize : undefined;
      if (isObject(section)) yield { field: ['spec', 'postRenderers', index, 'kustomize'], section };
    }
  }
}

/** Entries without a `patch` string are left out. */
export function* patchEntriesOf(kind: Kind, object: JsonObject): Iterable<PatchEntry> {
  for (const { field, section } of kustomizeSectionsOf(kind, object)) {
    if (!Array.isArray(section.patches)) continue;
    for (const [index, entry] of section.patches.entries()) {
      const text = stringAt(entry, 'patch');
      if (text === undefined || !isObject(entry)) continue;
      yield { field: [...field, 'patches', index], text, target: objectAt(entry, 'target') };
    }
  }
}
