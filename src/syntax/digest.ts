import { hash } from 'node:crypto';
import { isObject, type Json } from './json.js';

const ESCAPED_BY_GO = /[<>&\u2028\u2029]/g;

/** JSON as Go's encoding/json writes it, keys in the order given. */
export function goJson(value: Json): string {
  return JSON.stringify(value).replace(
    ESCAPED_BY_GO,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

// Far deeper than any chart's values, and well within the stack.
const MAX_DEPTH = 500;

/** JSON with sorted keys, so that equal values have equal text. */
function canonicalJson(value: unknown, depth = 0): string {
  if (depth > MAX_DEPTH) throw new Error(`the object is nested more than ${MAX_DEPTH} levels deep`);
  if (Array.isArray(value) && value.some((item) => typeof item === 'object')) {
    return `[${value.map((item) => canonicalJson(item, depth + 1)).join(',')}]`;
  }
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const pairs = keys.sort().map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key], depth + 1)}`);
  return `{${pairs.join(',')}}`;
}

export function sha256(text: string): string {
  return `sha256:${hash('sha256', text)}`;
}

/** 64 bits of a digest, for names and tokens. */
export function shortHash(...parts: unknown[]): string {
  return hash('sha256', canonicalJson(parts)).slice(0, 16);
}

/** Equal for equal values. Without recursion, since the API server stores objects that nest deeper than the stack. */
export function fingerprint(value: Json | undefined): string {
  const tokens: string[] = [];
  const pending = [value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (Array.isArray(next)) {
      tokens.push(`list ${next.length}`);
      for (const item of next) pending.push(item);
    } else if (isObject(next)) {
      const keys = Object.keys(next).filter((key) => next[key] !== undefined);
      tokens.push(`map ${JSON.stringify(keys.sort())}`);
      for (const key of keys) pending.push(next[key]);
    } else {
      tokens.push(JSON.stringify(next ?? null));
    }
  }
  return sha256(tokens.join());
}
