import type { Json } from '../syntax/json.js';

// What depends on an input is learnt by building again with that one input changed.

/**
 * What takes the place of a Secret's data:
 * - `similar`: other letters and digits in the same form, which most charts accept.
 * - `unlike`: a text of another form, with nothing in common.
 * - `absent`: nothing, for a chart that refuses both.
 */
export type Decoy = 'similar' | 'unlike' | 'absent';

/** Another answer to something that the repository does not tell. */
export type Trial =
  /** For each unknown value. Undefined leaves it to the chart's default. */
  | { readonly of: 'variable'; readonly value: Json | undefined }
  | { readonly of: 'kube-version'; readonly version: string }
  /** A chart's defaults that are null, as the Helm inside Flux treats them. */
  | { readonly of: 'helm-version' };

/** `chance` changes nothing, so what moves is random, or a time. */
export type Variation = Trial | { readonly of: 'secrets'; readonly decoy: Decoy } | { readonly of: 'chance' };
