import { readFileSync } from 'node:fs';
import { type JsonObject, stringAt } from '../syntax/json.js';

/** What a kubeconfig entry gives under `key` as a file, or under `key-data` in base64. */
export function pemOf(entry: JsonObject, key: string): string | undefined {
  const file = stringAt(entry, key);
  const data = stringAt(entry, `${key}-data`);
  if (file && data) throw new Error(`${key} and ${key}-data are both set; remove one`);
  if (file) return readFileSync(file, 'utf8');
  return data ? Buffer.from(data, 'base64').toString() : undefined;
}

/** Empty for a file that cannot be read. */
export function readIfPossible(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
