import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import type { Scalar } from 'yaml';
import { isObject, type Json } from '../syntax/json.js';
import { decodeText } from '../syntax/text.js';
import { parseDocuments } from '../syntax/yaml-file/documents.js';
import { valueOf } from '../syntax/yaml-file/values.js';

// JavaScript rounds large integers, and YAML parsers disagree on `yes` and `0755`. So a body is edited with each such
// token held in a marked string, and written back as it came, for the API server to read.
const MARK = randomUUID();

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;
const CHARACTER_OR_STRAY_BYTE =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|([\x80-\xff])/g;
const MAY_BE_NO_STRING = /^(?:[-+]?[.\d][\w.+-]*|true|false|yes|no|on|off|y|n)$/i;
const NULL = /^(?:|~|null|Null|NULL)$/;
// An apply is read as YAML even when it is JSON, and these then mean something else than their escapes.
const BREAK_IN_YAML = /[\x85\u2028\u2029]/;
// Legal in a JSON string, but refused or folded in a YAML one.
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Undefined for text that is not JSON. */
export function readJson(bytes: Buffer): Json | undefined {
  const hold = (token: string, number?: string): string =>
    number || BREAK_IN_YAML.test(token) ? JSON.stringify(MARK + token) : token;
  const marked = decodeAsGo(bytes).replace(STRING_OR_NUMBER, hold);
  try {
    return JSON.parse(marked) as Json;
  } catch {
    return undefined;
  }
}

/** Go replaces each byte of an unfinished character, and Node all of them at once. */
function decodeAsGo(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const apart = bytes.toString('latin1').replace(CHARACTER_OR_STRAY_BYTE, (all, stray) => (stray ? '\xff' : all));
  return Buffer.from(apart, 'latin1').toString();
}

/** The first document, with aliases expanded. Undefined when it does not parse. */
export function readYaml(bytes: Buffer): Json | undefined {
  const [document] = parseDocuments(decodeText(bytes)).documents;
  return document && valueOf(document, readScalar).value;
}

function readScalar({ source = '', type, tag }: Scalar): Json {
  if (tag ? tag.endsWith(':str') : type !== 'PLAIN') return source;
  if (NULL.test(source)) return null;
  return MAY_BE_NO_STRING.test(source) ? MARK + source : source;
}

/**
 * It is YAML too, where a key without quotes needs the space after its colon. Without recursion, since the API server
 * takes bodies that nest deeper than the stack.
 */
export function writeJson(root: Json): Buffer {
  const written: string[] = [];
  const pending: Piece[] = [{ value: root }];
  for (let piece = pending.pop(); piece !== undefined; piece = pending.pop()) {
    if (typeof piece === 'string') written.push(piece);
    else for (const part of piecesOf(piece.value).reverse()) pending.push(part);
  }
  return Buffer.from(written.join(''));
}

/** Finished text, or a value that is yet to be written. */
type Piece = string | { readonly value: Json | undefined };

function piecesOf(value: Json | undefined): Piece[] {
  const comma = (index: number): string => (index > 0 ? ',' : '');
  if (Array.isArray(value)) return ['[', ...value.flatMap((item, index) => [comma(index), { value: item }]), ']'];
  if (!isObject(value)) return [writeScalar(value)];
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  const pairs = entries.flatMap(([key, item], index) => [`${comma(index)}${writeScalar(key)}: `, { value: item }]);
  return ['{', ...pairs, '}'];
}

function writeScalar(value: Json | undefined): string {
  if (typeof value === 'string' && value.startsWith(MARK)) return value.slice(MARK.length);
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value ?? null).replace(UNPRINTABLE, escape);
}
