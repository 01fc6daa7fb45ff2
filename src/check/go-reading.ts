import { readDocument } from '../syntax/go-yaml/document.js';
import { ReadError } from '../syntax/go-yaml/read-error.js';
import { fieldOf } from '../syntax/patch/merge-documents.js';

export interface GoReading {
  /** The first thing at which kustomize's parser surely stops. */
  readonly refusal?: { readonly offset: number; readonly message: string };
  /** False also where the parser stops early without an error, and what it has read by then is no object. */
  readonly mayBuild: boolean;
}

// kustomize cuts a file at these lines, and reads one document from each piece.
const SEPARATOR = /^(?=---)/m;
const SEPARATOR_LINE = /^---[ \t]*(?:#.*)?/;
// JSON may be meant for kubectl, which has a parser for it. A directive belongs to the piece after it.
const NOT_JUDGED = /^\s*[{[%]/;

/** What kustomize's parser makes of a file. Of its own configuration it reads the first document alone. */
export function readAsGo(text: string, { isKustomization = false } = {}): GoReading {
  let mayBuild = true;
  let end = 0;
  for (const piece of isKustomization ? [text] : text.split(SEPARATOR)) {
    const body = isKustomization ? piece : piece.replace(SEPARATOR_LINE, '');
    end += piece.length;
    try {
      const { root, unread } = readDocument(body, 0, body.length, isKustomization ? 2 : 3);
      const isObject = fieldOf(root, isKustomization ? 'resources' : 'metadata') !== undefined;
      if (unread !== undefined && !isObject) mayBuild = false;
    } catch (error) {
      if (!(error instanceof ReadError)) throw error;
      if (error.failure !== 'syntax') continue;
      mayBuild = false;
      if (NOT_JUDGED.test(body)) continue;
      return { mayBuild, refusal: { offset: end - body.length + error.offset, message: error.message } };
    }
  }
  return { mayBuild };
}
