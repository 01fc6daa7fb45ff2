import { type Scalar, textOf, type YamlNode } from './go-yaml/nodes.js';
import { plainType } from './go-yaml/scalar-type.js';
import { findMarkers, type Marker } from './markers.js';
import { nodeAt } from './patch/merge-documents.js';
import { type Patch, readPatch } from './patch/read-patch.js';
import { LineIndex } from './text-position.js';

export interface MarkedScalar extends Marker {
  /** The scalar's text, without quotes and escapes. */
  readonly value: string;
  /** Where the scalar stands in the patch, quotes included. */
  readonly start: number;
  readonly end: number;
  readonly style: Scalar['style'];
}

export interface MarkerProblem extends Marker {
  /** What is wrong and what to write instead. */
  readonly problem: string;
}

const NO_SCALAR = 'the marker follows no one-line value; put it right after the value, on the same line';
const STEERS = 'the marker is on a field that steers the patch; put it on a value that the patch sets';
const TAGGED = 'the marked value has a YAML tag; remove the tag';
const SHARED_COMMENT = 'the marker must be the whole comment; remove the text before it';
const UNREAD = 'kustomize never reads this part of the patch; move it to a patches entry of its own';

/** The markers of a patch, in order. One inside a nested string is text, and is left out. */
export function markedScalarsOf(patchText: string): (MarkedScalar | MarkerProblem)[] {
  const markers = findMarkers(patchText);
  if (markers.length === 0) return [];
  const patch = readPatch(patchText);
  const [problem] = patch.problems;
  if (problem) return markers.map((marker) => ({ ...marker, problem: `the patch cannot be read: ${problem.message}` }));

  // The patch is read with LF for CRLF, so the two texts agree in lines and columns but not in offsets.
  const read = new LineIndex(patch.text);
  const written = new LineIndex(patchText);
  const { values, strings } = scalarsByLine(patch, read);
  const steering = steeringNodes(patch);
  const comments = new Map(
    patch.documents.flatMap(({ comments }) => comments.map((at) => [read.positionOf(at).line, at])),
  );

  return markers.flatMap((marker): (MarkedScalar | MarkerProblem)[] => {
    const refuse = (problem: string): MarkerProblem[] => [{ ...marker, problem }];
    const offset = read.offsetOf(marker);
    const comment = comments.get(marker.line);
    if (comment === undefined) return strings.has(marker.line) ? [] : refuse(UNREAD);
    if (!/^#*$/.test(patch.text.slice(comment, offset))) return refuse(SHARED_COMMENT);

    const node = values.get(marker.line);
    if (!node || !/^[ \t]*(?:,[ \t]*)?$/.test(patch.text.slice(node.end, comment))) return refuse(NO_SCALAR);
    if (steering.has(node)) return refuse(STEERS);
    if (node.tag !== undefined && node.tag !== '!!str') return refuse(TAGGED);
    const start = written.offsetOf(read.positionOf(node.start));
    return [{ ...marker, value: node.value, start, end: start + node.end - node.start, style: node.style }];
  });
}

/** The last one-line value of each line, and the lines that end inside a string. */
function scalarsByLine(patch: Patch, lines: LineIndex): { values: Map<number, Scalar>; strings: Set<number> } {
  const values = new Map<number, Scalar>();
  const strings = new Set<number>();
  const seen = new Set<YamlNode>();

  function visit(node: YamlNode): void {
    if (seen.has(node)) return;
    seen.add(node);
    if (node.type === 'list') return node.items.forEach(visit);
    if (node.type === 'map') {
      for (const { key, value } of node.pairs) {
        seen.add(key);
        visit(value);
      }
      return;
    }
    const first = lines.positionOf(node.start).line;
    const last = lines.positionOf(node.end).line;
    if (first === last && node.style !== 'block' && node.end > node.start) values.set(first, node);
    for (let line = first; line < last; line += 1) strings.add(line);
    if (node.style === 'block' && node.end === patch.text.length) strings.add(last);
  }

  for (const { root } of patch.documents) visit(root);
  return { values, strings };
}

/** Scalars that say what the patch does, and to what. */
function steeringNodes({ operations, objects }: Patch): Set<YamlNode | undefined> {
  const nodes = new Set(operations.flatMap(({ op, path, from }) => [op, path, from]));
  function visit(node: YamlNode): void {
    if (node.type === 'list') node.items.forEach(visit);
    if (node.type !== 'map') return;
    for (const { key, value } of node.pairs) {
      if (textOf(key) === '$patch') nodes.add(value);
      visit(value);
    }
  }
  for (const object of objects) {
    nodes.add(nodeAt(object, 'apiVersion')).add(nodeAt(object, 'kind'));
    nodes.add(nodeAt(nodeAt(object, 'metadata'), 'name'));
    visit(object);
  }
  return nodes;
}

/**
 * Sets each marked scalar whose reference is a key of `values` to that string, and keeps every other byte. A scalar
 * that already is that string stays as written; a bare `1.10` is a number, so it gets quotes.
 */
export function replaceMarkedScalars(patchText: string, values: ReadonlyMap<string, string>): string {
  let result = '';
  let copied = 0;
  for (const marked of markedScalarsOf(patchText)) {
    const value = values.get(marked.reference);
    if ('problem' in marked || value === undefined) continue;
    if (value === marked.value && (marked.style !== 'plain' || readsAsString(value))) continue;
    result += patchText.slice(copied, marked.start) + writeScalar(value, marked.style);
    copied = marked.end;
  }
  return result + patchText.slice(copied);
}

// Dates, base-60 numbers and bare exponents, which some YAML 1.1 reader on the way to the cluster may convert.
const CONVERTIBLE = /^\d{4}-\d\d?-\d\d?(?:$|[Tt ])|^\d[\d_]*:[\d:._]+$|^[eE][+-]?\d+$/;
const SAFE_WITHOUT_QUOTES = /^[A-Za-z0-9][\w./@:+-]*(?<!:)$/;

function readsAsString(text: string): boolean {
  return plainType(text, 'go-yaml-v2') === 'string' && !CONVERTIBLE.test(text);
}

function writeScalar(value: string, style: Scalar['style']): string {
  if (style === 'plain' && SAFE_WITHOUT_QUOTES.test(value) && readsAsString(value)) return value;
  if (style === 'single' && /^[ -~]*$/.test(value)) return `'${value.replaceAll("'", "''")}'`;
  return `"${value.replace(/[^ -~]|["\\]/gu, escape)}"`;
}

function escape(char: string): string {
  if (char === '"' || char === '\\') return `\\${char}`;
  // Half a surrogate pair is no character, and Go refuses its escape.
  const point = /\p{Surrogate}/u.test(char) ? 0xfffd : (char.codePointAt(0) ?? 0);
  return point > 0xffff ? `\\U${point.toString(16).padStart(8, '0')}` : `\\u${point.toString(16).padStart(4, '0')}`;
}
