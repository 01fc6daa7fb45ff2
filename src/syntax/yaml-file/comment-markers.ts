import { type Document, isAlias, isMap, isNode, isScalar, isSeq } from 'yaml';
import type { FieldPath } from '../json.js';

/** A YAML comment that names `$imagepolicy`, well-formed or not. */
export interface CommentMarker {
  /** From the `#` to the end of the line. */
  readonly comment: string;
  readonly offset: number;
  readonly field: FieldPath;
  /** What the comment follows; `above` for one on a line of its own over a key. */
  readonly place: 'scalar' | 'collection' | 'alias' | 'above';
}

export const MARKER_WORD = '$imagepolicy';

const AFTER_VALUE = /[ \t,]*(#[^\r\n]*)/y;
const AFTER_KEY = /[ \t]*:[ \t]*(?:&\S+[ \t]+)?(#[^\r\n]*)/y;
// Prose about markers and commented-out lines are not markers.
const MEANT_AS_MARKER = /^#+\s*(?:\{\s*)?["']?\$imagepolicy["']?\s*:/;

export function commentMarkersOf(document: Document, text: string): CommentMarker[] {
  const markers: CommentMarker[] = [];
  const note = (comment: string, offset: number, field: FieldPath, place: CommentMarker['place']): void => {
    if (MEANT_AS_MARKER.test(comment)) markers.push({ comment: comment.trimEnd(), offset, field, place });
  };
  const noteAt = (pattern: RegExp, start: number, field: FieldPath, place: CommentMarker['place']): void => {
    pattern.lastIndex = start;
    const comment = pattern.exec(text)?.[1];
    if (comment) note(comment, pattern.lastIndex - comment.length, field, place);
  };

  function walk(node: unknown, field: FieldPath): void {
    if (!isNode(node) || !node.range) return;
    const end = node.range[1];
    // A block ends with its last line break, so what follows it is another line's comment.
    if (text[end - 1] !== '\n' && (!(isMap(node) || isSeq(node)) || node.flow)) {
      noteAt(AFTER_VALUE, end, field, isScalar(node) ? 'scalar' : isAlias(node) ? 'alias' : 'collection');
    }
    if (isSeq(node)) node.items.forEach((item, index) => walk(item, [...field, index]));
    if (!isMap(node)) return;

    for (const { key, value } of node.items) {
      if (!isScalar(key) || !key.range) continue;
      const child = [...field, String(key.value)];
      const above = commentAbove(text, key.range[0]);
      if (above) note(above.comment, above.offset, child, 'above');
      if (isMap(value) || isSeq(value)) noteAt(AFTER_KEY, key.range[1], child, 'collection');
      walk(value, child);
    }
  }
  walk(document.contents, []);
  return markers;
}

// A comment that is indented further than the key may be the last line of a string.
function commentAbove(text: string, keyOffset: number): { comment: string; offset: number } | undefined {
  const lineStart = text.lastIndexOf('\n', keyOffset) + 1;
  if (lineStart < 2 || !/^[ -]*$/.test(text.slice(lineStart, keyOffset))) return undefined;
  const aboveStart = text.lastIndexOf('\n', lineStart - 2) + 1;
  const line = text.slice(aboveStart, lineStart - 1);
  const indent = line.search(/\S/);
  if (line[indent] !== '#' || indent > keyOffset - lineStart) return undefined;
  return { comment: line.slice(indent), offset: aboveStart + indent };
}
