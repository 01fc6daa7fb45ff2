import { readDocument, type YamlDocument } from '../go-yaml/document.js';
import { Extent } from '../go-yaml/extent.js';
import type { Mapping, Sequence } from '../go-yaml/nodes.js';
import { ReadError } from '../go-yaml/read-error.js';
import { isNull, isNullOrEmpty } from '../go-yaml/scalar-type.js';
import { readJson } from './json-document.js';
import { isList, mergeObjectsOf, readPieces } from './merge-documents.js';
import { conversionProblems, itemProblems, type Operation, operationsOf } from './operations.js';
import { type Cause, type Problem } from './problem.js';

/** A patch as kustomize loads it. */
export interface Patch {
  /** `empty` loads and does nothing. `unloaded` has problems, which say whether Go or fluxgate gave up. */
  readonly type: 'json6902' | 'merge' | 'empty' | 'unloaded';
  /** What all offsets refer to: the patch with LF for CRLF. */
  readonly text: string;
  readonly operations: readonly Operation[];
  readonly objects: readonly Mapping[];
  readonly documents: readonly YamlDocument[];
  readonly problems: readonly Problem[];
  /** As far as the reading got. */
  readonly extent: Extent;
}

// The largest patch in 14 public repositories has 4,500 characters.
export const MAX_PATCH_LENGTH = 512 * 1024;

// Go's white space, which unlike JavaScript's has U+0085 and lacks the byte order mark.
const GO_SPACE = /[^\S\ufeff]|\x85/;
// Flux writes these into kustomization.yaml unescaped, where the first kind is refused and U+0085 is folded.
const UNWRITABLE = /[\x7f-\x9f\ufffe\uffff]/;
const FILE_NAME = /^(?:path: *)?["']?(?:[\w.~/@:-]{1,300}\.(?:ya?ml|json|patch)|\.{1,2}\/[\w./-]{1,300})["']?$/i;

/** kustomize tries each patch as a strategic merge patch and as a JSON patch, and takes the reading that works. */
export function readPatch(source: string): Patch {
  if (source.length > MAX_PATCH_LENGTH) {
    return refused('', 'limit', 0, `the patch is longer than ${MAX_PATCH_LENGTH / 1024} KiB`);
  }
  const whole = source.includes('\r') ? source.replaceAll('\r\n', '\n') : source;
  const unwritable = whole.search(UNWRITABLE);
  if (unwritable !== -1) {
    const cause = whole.charAt(unwritable) === '\x85' ? 'unknown' : 'syntax';
    return refused(whole, cause, unwritable, 'a control character is not allowed; remove it');
  }

  let start = 0;
  let end = whole.length;
  while (start < end && GO_SPACE.test(whole.charAt(start))) start += 1;
  while (start < end && GO_SPACE.test(whole.charAt(end - 1))) end -= 1;
  const text = whole.slice(0, end);
  if (start === end) return refused(text, 'syntax', 0, 'the patch is empty; write one, or remove the entry');

  const patch = readEitherWay(text, start);
  if (patch.type === 'unloaded' && FILE_NAME.test(text.slice(start).replace(/^- +/, ''))) {
    const message = "patch holds the patch itself and cannot name a file; paste the file's content";
    return refused(text, 'file-name', start, message);
  }
  return patch;
}

function readEitherWay(text: string, start: number): Patch {
  const isJson = text.charAt(start) === '[';
  const first = attempt(text, (extent) => [
    isJson ? readJson(text, start, extent) : readDocument(text, { dialect: 'go-yaml-v2', start, extent }),
  ]);
  const [document] = first.documents;
  if (document?.root.type === 'list' && document.root.items.length > 0)
    return asOperations(first, document.root, isJson);
  if (first.problems.some(({ cause }) => cause !== 'syntax')) return first;

  // The two versions of go-yaml read one document without tabs alike.
  const readsAlike = !isJson && !text.includes('\n---') && !text.includes('\t');
  const merge = asMerge(readsAlike ? first : attempt(text, (extent) => readPieces(text, start, extent)));
  // Go decodes a List whole. Where that fails, the empty first document passes for a JSON patch that does nothing.
  if (document && isNullOrEmpty(document.root) && merge.documents.some(({ root }) => isList(root))) {
    return refused(text, 'unknown', start, 'a List follows an empty document');
  }
  if (merge.type !== 'unloaded' || merge.problems.some(({ cause }) => cause === 'limit' || cause === 'aliases'))
    return merge;

  if (document && isNull(document.root)) return first;
  if (document?.root.type === 'list' && isNullOrEmpty(document.root)) return { ...first, type: 'json6902' };
  if (merge.problems.some(({ cause }) => cause === 'unknown')) return merge;
  const meantAsOperations = isJson || merge.documents[0]?.root.type === 'list';
  return !document && meantAsOperations ? first : merge;
}

function attempt(text: string, read: (extent: Extent) => YamlDocument[]): Patch {
  const extent = new Extent();
  try {
    return { type: 'empty', text, operations: [], objects: [], documents: read(extent), problems: [], extent };
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    return { ...refused(text, error.failure, error.offset, error.message), extent };
  }
}

function asOperations(read: Patch, list: Sequence, isJson: boolean): Patch {
  const problems = isJson ? itemProblems(list) : [...itemProblems(list), ...conversionProblems(list)];
  if (problems.length > 0) return { ...read, type: 'unloaded', problems };
  return { ...read, type: 'json6902', operations: operationsOf(list) };
}

function asMerge(read: Patch): Patch {
  if (read.type === 'unloaded') return read;
  const { objects, problems } = mergeObjectsOf(read.documents);
  if (problems.length > 0) return { ...read, type: 'unloaded', problems };
  return objects.length > 0 ? { ...read, type: 'merge', objects } : read;
}

function refused(text: string, cause: Cause, offset: number, message: string): Patch {
  const problems = [{ cause, offset, message }];
  return { type: 'unloaded', text, operations: [], objects: [], documents: [], problems, extent: new Extent() };
}
