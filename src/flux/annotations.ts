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

// Written by fluxgate. docs/annotations.md gives their formats, which later releases must keep reading.
export const POST_RENDERERS_DIGEST = 'fluxgate.dev/post-renderers-digest';
export const INCLUDE_DIGEST = 'fluxgate.dev/include-digest';
export const POST_RENDERERS_SEEN = 'fluxgate.dev/post-renderers-seen';
export const POST_RENDER_STRATEGY = 'fluxgate.dev/post-render-strategy';
export const INCLUDES_SEEN = 'fluxgate.dev/includes-seen';
export const BUILT_FROM = 'fluxgate.dev/built-from';
export const UPGRADE_OWED = 'fluxgate.dev/upgrade-owed';
export const UPGRADE_FAILED = 'fluxgate.dev/upgrade-failed';
export const PINNED_VALUES = 'fluxgate.dev/pinned-values';
export const IMAGES = 'fluxgate.dev/images';
export const IMAGES_SEEN = 'fluxgate.dev/images-seen';
export const SUSPENSION = 'fluxgate.dev/suspension';
export const DECISIONS = 'fluxgate.dev/decisions';
