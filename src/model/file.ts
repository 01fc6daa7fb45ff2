import type { FieldPath, Json, JsonObject } from '../syntax/json.js';
import type { CommentMarker } from '../syntax/yaml-file/comment-markers.js';
import type { SyntaxProblem } from '../syntax/yaml-file/documents.js';
import type { Fault } from './finding.js';
import type { Related } from './related.js';

/** A document, or an item of a List. */
export interface Manifest {
  readonly value: Json;
  /** Which of the file's documents holds it, and where. */
  readonly document: number;
  readonly root: FieldPath;
  readonly markers: readonly CommentMarker[];
  readonly repeatedKeys: readonly number[];
}

export type SkipReason = 'notFlux' | 'template' | 'encrypted';

/** Keeps values and no syntax tree: few files have findings, and those are parsed again. */
export interface SourceFile {
  readonly path: string;
  readonly text: string;
  readonly manifests: readonly Manifest[];
  readonly problem?: SyntaxProblem;
  /** Set for a file that is not checked. Its ConfigMaps and Secrets still inform the rules. */
  readonly skipped?: SkipReason;
}

/** How the files of one run belong together, as far as their kustomizations tell. */
export interface Tree {
  readonly related: Related;
  /** Whether a kustomization applies the file as a patch. */
  isPatch(file: SourceFile): boolean;
  /** Whether a patch file for an object of this kind and name sets the field. */
  isPatchedAt(object: JsonObject, field: FieldPath): boolean;
  /** Whether one Flux Kustomization applies both: they share a file, a build, or a folder that has no kustomization. */
  appliedTogether(one: JsonObject, other: JsonObject): boolean;
  /** Where kustomize puts the object; empty when that is unknown or differs by overlay. */
  namespaceOf(object: JsonObject): string;
}

export interface FileFault extends Fault {
  /** What `field` belongs to; absent for a fault of the whole file. */
  readonly manifest?: Manifest;
  /** In the file's text, for a fault that is not where its field is, such as a comment. */
  readonly offset?: number;
}
