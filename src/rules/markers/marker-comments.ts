import type { Manifest, SourceFile } from '../../model/file.js';
import { stringAt } from '../../syntax/json.js';
import type { CommentMarker } from '../../syntax/yaml-file/comment-markers.js';

export const USE_REPLACEMENTS = 'mark a commonAnnotations entry in kustomization.yaml and copy it with replacements';

export interface PlacedMarker extends CommentMarker {
  readonly manifest: Manifest;
}

export function isJsonPatch({ value }: Manifest): boolean {
  return Array.isArray(value) && value.some((operation) => stringAt(operation, 'op') !== undefined);
}

/** The markers outside JSON patches, where another rule has said all there is to say. */
export function* markersOf({ manifests }: SourceFile): Iterable<PlacedMarker> {
  for (const manifest of manifests) {
    if (!isJsonPatch(manifest)) for (const marker of manifest.markers) yield { ...marker, manifest };
  }
}

/** The policy reference, if the comment is the JSON that Flux takes for a marker. */
export function referenceOf({ comment }: CommentMarker): string | undefined {
  try {
    return stringAt(JSON.parse(comment.replace(/^#+/, '')), '$imagepolicy');
  } catch {
    return undefined;
  }
}
