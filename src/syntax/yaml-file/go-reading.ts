import type { Dialect } from '../go-yaml/cursor.js';
import { readDocument } from '../go-yaml/document.js';
import { ReadError } from '../go-yaml/read-error.js';
import { BAD_SEPARATOR, nodeAt } from '../patch/merge-documents.js';

export interface GoReading {
  /** The first thing at which kustomize's parser surely stops. */
  readonly refusal?: { readonly offset: number; readonly message: string };
  /** False also where the parser stops early without an error, and what it has read by then is no object. */
  readonly mayBuild: boolean;
}

// kustomize cuts a file at these lines, and reads one document from each piece.
const SEPARATOR = /\n---([^\n]*)\n/g;
// JSON may be meant for kubectl, which has a parser for it. A directive belongs to the piece after it.
const NOT_JUDGED = /^(?:---)?\s*[{[%]/;

/** What kustomize's parser makes of a file. Of its own configuration it reads the first document alone. */
export function readAsGo(text: string, { isKustomization = false } = {}): GoReading {
  if (isKustomization) return readPiece(text, 0, { dialect: 'go-yaml-v2', essentialKey: 'resources' });

  const asResource = { dialect: 'go-yaml-v3', essentialKey: 'metadata' } as const;
  const readings: GoReading[] = [];
  let start = 0;
  for (const { 0: line, 1: rest = '', index } of text.matchAll(SEPARATOR)) {
    readings.push(readPiece(text.slice(start, index + 1), start, asResource));
    if (!/^\s*(?:#|$)/.test(rest))
      readings.push({ mayBuild: false, refusal: { offset: index + 1, message: BAD_SEPARATOR } });
    start = index + line.length;
  }
  readings.push(readPiece(text.slice(start), start, asResource));
  return readings.find(({ refusal }) => refusal) ?? { mayBuild: readings.every(({ mayBuild }) => mayBuild) };
}

function readPiece(
  piece: string,
  start: number,
  { dialect, essentialKey }: { dialect: Dialect; essentialKey: string },
): GoReading {
  // Go takes U+0085 for a line break.
  const text = piece.replaceAll('\x85', '\n');
  try {
    const { root, unread } = readDocument(text, { dialect });
    return { mayBuild: unread === undefined || nodeAt(root, essentialKey) !== undefined };
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    if (error.failure !== 'syntax') return { mayBuild: true };
    if (NOT_JUDGED.test(text)) return { mayBuild: false };
    return { mayBuild: false, refusal: { offset: start + error.offset, message: error.message } };
  }
}
