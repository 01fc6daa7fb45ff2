// Flux's own.
export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';
export const FORCE_AT = 'reconcile.fluxcd.io/forceAt';
export const RESET_AT = 'reconcile.fluxcd.io/resetAt';

// Written by users.
export const PIN_VALUES = 'fluxgate.dev/pin-values';
export const REFRESH_VALUES = 'fluxgate.dev/refresh-values';
export const PATH_PREFIX = 'path.fluxgate.dev/';
export const POLICY_PREFIX = 'policy.fluxgate.dev/';
export const IMAGE_FALLBACK = 'fluxgate.dev/image-fallback';
export const PAUSE_IMAGES = 'fluxgate.dev/pause-images';
export const RESOLVE_MARKERS = 'fluxgate.dev/resolve-markers';
/** On a HelmChart: any new value rebuilds it. */
export const REBUILD = 'fluxgate.dev/rebuild';

// Written by fluxgate. Later releases must keep reading each format: docs/concepts.md gives the plain ones, and the
// comments here name the type of those that hold JSON.
export const POST_RENDERERS_DIGEST = 'fluxgate.dev/post-renderers-digest';
export const INCLUDE_DIGEST = 'fluxgate.dev/include-digest';
export const POST_RENDERERS_SEEN = 'fluxgate.dev/post-renderers-seen';
export const POST_RENDER_STRATEGY = 'fluxgate.dev/post-render-strategy';
export const INCLUDES_SEEN = 'fluxgate.dev/includes-seen';
/** A `BuiltFrom`. */
export const BUILT_FROM = 'fluxgate.dev/built-from';
/** A `Debt`. While annotations are full, it is a label: the causes and `after`, joined by dots. */
export const UPGRADE_OWED = 'fluxgate.dev/upgrade-owed';
/** A `Debt`. */
export const UPGRADE_FAILED = 'fluxgate.dev/upgrade-failed';
/** A `PinState`. */
export const PINNED_VALUES = 'fluxgate.dev/pinned-values';
/** An `ImageState`. A kept value has the key `REFERENCE#PLACE`. */
export const IMAGES = 'fluxgate.dev/images';
/** `SeenValues` in `values`, and a hash of the record that this one `follows`. */
export const IMAGES_SEEN = 'fluxgate.dev/images-seen';
/** In `deferred`, by rule id, a hash of each fault, or `*` for all. `{}` when there is none. */
export const SUSPENSION = 'fluxgate.dev/suspension';
/** A `RecordedDecision` by stamp. */
export const DECISIONS = 'fluxgate.dev/decisions';
