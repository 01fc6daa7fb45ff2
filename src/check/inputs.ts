import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { decodeText, hasForeignBytes, readFailure } from '../syntax/text.js';

export interface Input {
  /** As the user would write it. */
  readonly path: string;
  readonly text: string;
  /** The text has U+FFFD for the bytes that are not. */
  readonly notUtf8?: boolean;
}

/** A name need not be UTF-8, so files are opened by its bytes. */
interface Location {
  readonly path: string;
  readonly bytes: Buffer;
}

const STDIN = '<stdin>';
const MANIFEST_NAME = /\.(ya?ml|json)$|^Kustomization$/i;
const NEVER_MANIFESTS = new Set(['.git', 'node_modules']);

/**
 * Each file once, however many paths and links lead to it. Standard input is the path `-`, or else `stdinName`,
 * and then takes the place of that file as an editor's unsaved text does. Throws for what cannot be read.
 */
export async function* readInputs(paths: readonly string[], stdinName?: string): AsyncIterable<Input> {
  const seen = new Set<string>();
  if (stdinName !== undefined && existsSync(stdinName)) seen.add(realFileOf(stdinName));
  for (const path of new Set(paths)) {
    if (path === (stdinName ?? '-')) yield inputOf(stdinName ?? STDIN, await buffer(process.stdin));
    else yield* readPath({ path, bytes: Buffer.from(path) }, seen);
  }
}

export function readInput(path: string, bytes: Buffer = Buffer.from(path)): Input {
  const content = reading(path, () => readFileSync(bytes));
  return inputOf(path, content);
}

function inputOf(path: string, content: Buffer): Input {
  return { path, text: decodeText(content), notUtf8: hasForeignBytes(content) };
}

function realFileOf(stdinName: string): string {
  if (statSync(stdinName).isDirectory()) throw new Error(`--stdin-filename ${stdinName} is a folder; name a file`);
  return realpathSync.native(stdinName, 'latin1');
}

// Real paths are compared in Latin-1, which has one character for each byte.
function* readPath(location: Location, seen: Set<string>): Iterable<Input> {
  const { path, bytes } = location;
  const stats = reading(path, () => statSync(bytes));
  // A pipe, as from `<(kustomize build)`, has no real path.
  const real = stats.isFIFO() || stats.isSocket() ? path : realpathSync.native(bytes, 'latin1');
  yield* readOnce(location, real, stats.isDirectory(), seen);
}

function* readOnce({ path, bytes }: Location, real: string, isFolder: boolean, seen: Set<string>): Iterable<Input> {
  if (seen.has(real)) return;
  seen.add(real);
  if (!isFolder) {
    yield readInput(path, bytes);
    return;
  }
  const entries = reading(path, () => readdirSync(bytes, { withFileTypes: true, encoding: 'buffer' }));
  for (const entry of entries.sort((one, other) => one.name.compare(other.name))) {
    const name = entry.name.toString();
    const child = { path: join(path, name), bytes: Buffer.concat([bytes, Buffer.from(sep), entry.name]) };
    const target = entry.isSymbolicLink() ? linkTarget(child.bytes) : entry;
    const wanted = target?.isDirectory() ? !NEVER_MANIFESTS.has(name) : target?.isFile() && MANIFEST_NAME.test(name);
    if (!wanted) continue;
    if (entry.isSymbolicLink()) yield* readPath(child, seen);
    else yield* readOnce(child, join(real, entry.name.toString('latin1')), entry.isDirectory(), seen);
  }
}

// Flux passes over a broken link too.
function linkTarget(path: Buffer): { isDirectory(): boolean; isFile(): boolean } | undefined {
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
    // Node has replaced such bytes in an argument before any code sees it.
    const isMangled = path.includes('\ufffd') && (error as NodeJS.ErrnoException).code === 'ENOENT';
    const reason = isMangled ? 'the name is not UTF-8; name its folder instead' : readFailure(error);
    throw new Error(`cannot read ${path}: ${reason}`, { cause: error });
  }
}
