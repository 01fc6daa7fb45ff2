import { readFileSync } from 'node:fs';

type PemFields<Key extends string> = Record<Key | `${Key}-data`, string | undefined>;

/** What a kubeconfig entry gives under `key` as a file, or under `key-data` in base64. */
export function pemOf<Key extends string>(entry: PemFields<NoInfer<Key>>, key: Key): string | undefined {
  const file = entry[key];
  const data = entry[`${key}-data`];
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
