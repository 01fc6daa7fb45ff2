import { isObject, type Json } from '../../syntax/json.js';
import { foldKey } from './config.js';

const KEYS_OF_FILES = ['path', 'paths', 'files', 'envs', 'env'];

/** Every text in a plugin's configuration that kustomize might load as a file. */
export function possibleFiles(value: Json | undefined, key = ''): string[] {
  // The paths in these lead to fields.
  if (/fieldspecs?$/.test(foldKey(key))) return [];
  if (Array.isArray(value)) return value.flatMap((item) => possibleFiles(item, key));
  if (isObject(value)) return Object.entries(value).flatMap(([name, item]) => possibleFiles(item, name));
  if (typeof value !== 'string' || !KEYS_OF_FILES.includes(foldKey(key))) return [];
  return [value, value.replace(/^[^=]*=/, '')];
}
