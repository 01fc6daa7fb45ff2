import { asObject } from '../flux/views/common.js';
import { isObject, type JsonObject } from '../syntax/json.js';

export const uidOf = (object: unknown): string | undefined => asObject(object).metadata.uid;
export const resourceVersionOf = (object: unknown): string | undefined => asObject(object).metadata.resourceVersion;

/** Undefined for any other text. The parser's own message would quote the text, which may hold secrets. */
export function parseObject(json: string): JsonObject | undefined {
  try {
    const parsed: unknown = JSON.parse(json);
    return isObject(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}
