import type { RepositoryFile } from '../model/build.js';
import { objectsIn, splitDocuments } from '../syntax/go-yaml/to-json.js';
import type { JsonObject } from '../syntax/json.js';
import { decodeText } from '../syntax/text.js';
import { CannotCheck } from './stop.js';

/** An object as a file has it, before any build. */
export interface Written {
  readonly value: JsonObject;
  readonly path: string;
  readonly file: RepositoryFile;
}

/** Parsing is slow, so it is spared for a document unless it has all the words of one of these lists. */
export function* writtenIn(
  files: Iterable<readonly [string, RepositoryFile]>,
  wordLists: readonly (readonly string[])[],
): Iterable<Written> {
  const hasWords = (text: string): boolean => wordLists.some((words) => words.every((word) => text.includes(word)));
  for (const [path, file] of files) {
    if (!/\.ya?ml$/.test(path)) continue;
    for (const document of [textOf(file)].filter(hasWords).flatMap(splitDocuments).filter(hasWords)) {
      for (const value of objectsIn(document) ?? []) yield { value, path, file };
    }
  }
}

function textOf(file: RepositoryFile): string {
  try {
    return decodeText(file.read());
  } catch (error) {
    // As outside a sparse checkout of a partial clone. A build that needs the file says so.
    if (error instanceof CannotCheck) return '';
    throw error;
  }
}
