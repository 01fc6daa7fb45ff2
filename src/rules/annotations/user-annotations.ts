import * as annotations from '../../flux/annotations.js';
import type { Kind } from '../../flux/kinds.js';

/** Every annotation of fluxgate's. One that ends in a slash is a prefix. */
export const KNOWN_ANNOTATIONS: readonly string[] = Object.values<unknown>(annotations).filter(
  (key): key is string => typeof key === 'string' && key.includes('fluxgate.dev/'),
);

interface Usage {
  readonly kinds: readonly Kind[];
  /** The value that switches it on. Absent where any value counts. */
  readonly on?: string;
}

const USAGES = new Map<string, Usage>([
  [annotations.PIN_VALUES, { kinds: ['HelmRelease'], on: 'true' }],
  [annotations.REFRESH_VALUES, { kinds: ['HelmRelease'] }],
  [annotations.REBUILD, { kinds: ['HelmChart'] }],
  [annotations.PATH_PREFIX, { kinds: ['HelmRelease'] }],
  [annotations.POLICY_PREFIX, { kinds: ['HelmRelease'] }],
  [annotations.IMAGE_FALLBACK, { kinds: ['HelmRelease', 'Kustomization'], on: 'git' }],
  [annotations.PAUSE_IMAGES, { kinds: ['HelmRelease', 'Kustomization'], on: 'true' }],
  [annotations.RESOLVE_MARKERS, { kinds: ['HelmRelease', 'Kustomization'], on: 'true' }],
]);

export function prefixOf(key: string): string {
  return key.slice(0, key.indexOf('/') + 1);
}

/** Undefined for a key that is not one that users write. */
export function usageOf(key: string): Usage | undefined {
  return key.includes('fluxgate') ? (USAGES.get(key) ?? USAGES.get(prefixOf(key))) : undefined;
}
