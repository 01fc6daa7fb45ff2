import { isObject, type Json } from '../../syntax/json.js';

export const PATTERN_KEYS = ['group', 'version', 'kind', 'name', 'namespace'] as const;
export const SELECTOR_KEYS = ['labelSelector', 'annotationSelector'] as const;
export const TARGET_KEYS = [...PATTERN_KEYS, ...SELECTOR_KEYS] as const;

/** The conditions that are set and can be judged. `partial` says that there are others. */
export type Target = { [Key in (typeof TARGET_KEYS)[number]]?: string } & { partial?: true };

/** In a file, text that Flux will substitute or decrypt before anything reads it. */
export function isPlaceholder(text: string): boolean {
  return text.includes('${') || text.startsWith('ENC[');
}

export function readTarget(written: Json | undefined, fromFile: boolean): Target | undefined {
  if (written === undefined || written === null) return undefined;
  if (!isObject(written)) return { partial: true };
  const target: Target = {};
  for (const key of TARGET_KEYS) {
    const value = written[key] ?? '';
    if (typeof value !== 'string' || (fromFile && isPlaceholder(value))) target.partial = true;
    else if (value !== '') target[key] = value;
  }
  return target;
}

export function targetKey(target: Target | undefined): string {
  return JSON.stringify(target ?? null);
}
