import type { BuiltKustomization, BuiltObject, Unchecked } from '../../model/build.js';
import type { ObjectId } from '../../model/object-id.js';
import type { BuiltRelease } from '../../model/release.js';
import type { Variation } from '../../model/variation.js';
import type { Known } from './known.js';
import type { Outline } from './outline.js';

/** A kind whose objects make other objects, such as a Kustomization or a HelmRelease. */
export interface Maker {
  /** For messages. */
  readonly plural: string;
  /** Whether the object is of this kind, and its controller acts on it. */
  takes(object: BuiltObject): boolean;
  /** The other objects that it reads, as far as `known` tells. It is expanded again when one of them changes. */
  needs(definition: BuiltObject, known: Known): readonly Need[];
  outline(definition: BuiltObject, known: Known): Promise<Outline>;
  expand(definition: BuiltObject, known: Known): Promise<Expansion>;
}

export interface Need {
  readonly id: ObjectId;
  /** What matters of that object. Undefined while nothing makes it. */
  readonly content: unknown;
  /** It fails without certain paths, whether or not the part reads them. */
  readonly namesPaths?: boolean;
}

/** What one object of such a kind has made. */
export interface Expansion {
  readonly objects: readonly BuiltObject[];
  readonly unchecked: readonly Unchecked[];
  readonly kustomization?: BuiltKustomization;
  readonly release?: BuiltRelease;
  /** The API groups that it goes by, and that nothing has defined so far. Any chart may bring one. */
  readonly lackedGroups?: () => Promise<readonly string[]>;
  /** Whether it still fits Flux's version and the cluster's kinds. */
  isCurrent(known: Known): boolean;
  /** Whether it reads the input that the variation changes. */
  reads(variation: Variation): boolean;
  /** Expands again from the same files or chart, so that a made-up value never leads to a host. */
  vary(definition: BuiltObject, known: Known, variation: Variation): Promise<Expansion>;
}
