import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { decodeText, readFailure } from '../syntax/text.js';

export interface Input {
  /** As the user would write it. */
  readonly path: string;
  readonly text: string;
}

const STDIN = '<stdin>';
const MANIFEST_NAME = /\.(ya?ml|json)$|^Kustomization$/i;
const NEVER_MANIFESTS = new Set(['.git', 'node_modules']);

/** Each file once, however many paths and links lead to it. Throws for what cannot be read. */
export async function* readInputs(paths: readonly string[]): AsyncIterable<Input> {
  const seen = new Set<string>();
  for (const path of new Set(paths)) {
    if (path === '-') yield { path: STDIN, text: decodeText(await buffer(process.stdin)) };
    else yield* readPath(path, seen);
  }
}

export function readInput(path: string): Input {
  return { path, text: decodeText(reading(path, () => readFileSync(path))) };
}

function* readPath(path: string, seen: Set<string>): Iterable<Input> {
  const stats = reading(path, () => statSync(path));
  // A pipe, as from `<(kustomize build)`, has no real path.
  const real = stats.isFIFO() || stats.isSocket() ? path : realpathSync.native(path);
  yield* readOnce(path, real, stats.isDirectory(), seen);
}

function* readOnce(path: string, real: string, isFolder: boolean, seen: Set<string>): Iterable<Input> {
  if (seen.has(real)) return;
  seen.add(real);
  if (!isFolder) {
    yield readInput(path);
    return;
  }
  const entries = reading(path, () => readdirSync(path, { withFileTypes: true }));
  for (const entry of entries.sort((one, other) => (one.name < other.name ? -1 : 1))) {
    const child = join(path, entry.name);
    const target = entry.isSymbolicLink() ? linkTarget(child) : entry;
    const wanted = target?.isDirectory()
      ? !NEVER_MANIFESTS.has(entry.name)
      : target?.isFile() && MANIFEST_NAME.test(entry.name);
    if (!wanted) continue;
    if (entry.isSymbolicLink()) yield* readPath(child, seen);
    else yield* readOnce(child, join(real, entry.name), entry.isDirectory(), seen);
  }
}

// Flux passes over a broken link too.
function linkTarget(path: string): { isDirectory(): boolean; isFile(): boolean } | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function reading<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new Error(`cannot read ${path}: ${readFailure(error)}`, { cause: error });
  }
}
