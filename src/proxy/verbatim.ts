import { randomUUID } from 'node:crypto';
import type { Scalar } from 'yaml';
import type { Json } from '../syntax/json.js';
import { decodeText } from '../syntax/text.js';
import { parseDocuments } from '../syntax/yaml-file/documents.js';
import { valueOf } from '../syntax/yaml-file/values.js';

// JavaScript rounds large integers, and YAML parsers disagree on `yes` and `0755`. So a body is edited with each such
// token held in a marked string, and written back as it came, for the API server to read.
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}([^"]*)"`, 'g');

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;
const MAY_BE_NO_STRING = /^(?:[-+]?[.\d][\w.+-]*|~|null|true|false|yes|no|on|off|y|n)$/i;
// Legal in a JSON string, but refused or folded in a YAML one.
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Undefined for text that is not JSON. */
export function readJson(bytes: Buffer): Json | undefined {
  const marked = bytes.toString().replace(STRING_OR_NUMBER, (token, number) => (number ? `"${MARK}${token}"` : token));
  try {
    return JSON.parse(marked) as Json;
  } catch {
    return undefined;
  }
}

/** The first document, with aliases expanded. Undefined when it does not parse. */
export function readYaml(bytes: Buffer): Json | undefined {
  const [document] = parseDocuments(decodeText(bytes)).documents;
  return document && valueOf(document, readScalar).value;
}

function readScalar({ source = '', type, tag }: Scalar): Json {
  if (tag ? tag.endsWith(':str') : type !== 'PLAIN') return source;
  if (source === '') return null;
  return MAY_BE_NO_STRING.test(source) ? MARK + source : source;
}

export function writeJson(value: Json, indent?: number): Buffer {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return Buffer.from(JSON.stringify(value, undefined, indent).replace(MARKED, '$1').replace(UNPRINTABLE, escape));
}

/** In flow style. Indenting puts a space after each colon, which a key without quotes needs. */
export function writeYaml(value: Json): Buffer {
  return writeJson(value, 1);
}
