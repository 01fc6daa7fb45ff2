import { type Document, isScalar, LineCounter, parseDocument, type Scalar, type YAMLError } from 'yaml';
import type { core } from 'zod';
import type { Policy } from '../../model/policy.js';
import { type FieldPath, formatField, valueAt } from '../../syntax/json.js';
import { lookAlikeSpaceAt } from '../../syntax/look-alike-space.js';
import { nearest } from '../../syntax/nearest.js';
import { locateField } from '../../syntax/yaml-position.js';
import type { BuildSettings } from './build-schema.js';
import { compilePolicy } from './compile.js';
import type { PlaceOf, ReportMistake } from './mistake.js';
import { type PolicyFile, policySchema } from './schema.js';

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
  string: 'a string',
};

const TOO_DEEP = 'the file nests too deeply to be read; flatten it';

const ONLY_A_FLAG = new Map([
  ['kubeconfig', 'a file of the repository cannot name a kubeconfig; pass --kubeconfig'],
  ['offline', 'that is for the machine to say; pass --offline'],
  ['cacheDir', 'that is for the machine to say; pass --cache-dir'],
  ['toolTimeout', 'that is for the machine to say; pass --tool-timeout'],
]);

export interface ParsedPolicy {
  readonly policy: Policy;
  /** Only the commands that read a repository look at it. */
  readonly build: BuildSettings;
  /** The line for a mistake that shows later. */
  readonly mistakeAt: (field: FieldPath, reason: string) => string;
}

interface Mistake {
  readonly offset: number;
  readonly reason: string;
}

export function parsePolicy(text: string, file: string): Policy {
  return parsePolicyFile(text, file).policy;
}

/** Throws an Error with one line a mistake: `file:line:column: field: reason`. */
export function parsePolicyFile(text: string, file: string): ParsedPolicy {
  const lineCounter = new LineCounter();
  const document = documentOf(text, file, lineCounter);
  const mistakes: Mistake[] = document.errors
    .slice(0, 1)
    .map((error) => ({ offset: error.pos[0], reason: reasonOf(error, text) }));
  const mistakeOf = (field: FieldPath, reason: string, offsetInText?: number): Mistake => {
    const place = locateField(document, field);
    const offset =
      offsetInText !== undefined && isScalar(place.node) ? offsetInFile(text, place.node, offsetInText) : place.offset;
    return { offset, reason: field.length === 0 ? reason : `${formatField(field)}: ${reason}` };
  };
  const lineOf = ({ offset, reason }: Mistake): string => {
    const { line, col } = lineCounter.linePos(offset);
    return `${file}:${line}:${col}: ${reason}`;
  };
  const placeOf: PlaceOf = (field) => {
    const { line, col } = lineCounter.linePos(locateField(document, field).offset);
    return { file, text, line, column: col };
  };
  const report: ReportMistake = (...mistake) => void mistakes.push(mistakeOf(...mistake));

  const written = mistakes.length === 0 ? writtenIn(document, report) : undefined;
  const policy = written && compilePolicy(written, report, placeOf);
  if (policy && mistakes.length === 0)
    return { policy, build: written.build ?? {}, mistakeAt: (field, reason) => lineOf(mistakeOf(field, reason)) };
  const lines = mistakes.sort((one, other) => one.offset - other.offset).map(lineOf);
  throw new AggregateError(lines, lines.join('\n'));
}

/** Indenting, folding and quoting only add characters, so a string's visible ones are found in order in its source. */
function offsetInFile(text: string, { range, type = 'PLAIN', value }: Scalar, offset: number): number {
  const [start = 0, end = 0] = range ?? [];
  const opening = type.startsWith('QUOTE') ? 1 : 0;
  let next = type.startsWith('BLOCK') ? text.indexOf('\n', start) + 1 : start + opening;
  for (const { 0: character, index } of String(value).matchAll(/\S/g)) {
    const found = text.indexOf(character, next);
    if (found < 0 || found >= end) break;
    if (index >= offset) return found;
    next = found + 1;
  }
  return next;
}

function documentOf(text: string, file: string, lineCounter: LineCounter): Document {
  try {
    return parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new Error(`${file}:1:1: ${TOO_DEEP}`, { cause: error });
  }
}

function reasonOf({ code, pos, message }: YAMLError, text: string): string {
  if (code === 'MULTIPLE_DOCS') return 'a policy is one YAML document; remove this "---"';
  if (code === 'RESOURCE_EXHAUSTION') return TOO_DEEP;
  return lookAlikeSpaceAt(text, pos[0]) ?? message;
}

function writtenIn(document: Document, report: ReportMistake): PolicyFile | undefined {
  keepVersionsAsWritten(document);
  let written: unknown;
  try {
    written = document.toJS() ?? {};
  } catch (error) {
    // An alias without an anchor, which is also what an unquoted `*-dev` is.
    report([], `${(error as Error).message}; quote a pattern that starts with *`);
    return undefined;
  }
  const result = policySchema.safeParse(written);
  if (result.success) return result.data;
  for (const issue of result.error.issues) reportIssue(issue, written, report);
  return undefined;
}

/** As a number, `1.30` is 1.3. */
function keepVersionsAsWritten(document: Document): void {
  for (const key of ['kubeVersion', 'fluxVersion']) {
    const { node } = locateField(document, ['build', key]);
    if (isScalar(node) && typeof node.value === 'number') node.value = node.source;
  }
}

function reportIssue(issue: core.$ZodIssue, written: unknown, report: ReportMistake): void {
  const field = issue.path as FieldPath;
  if (issue.code === 'unrecognized_keys') {
    for (const key of issue.keys) report([...field, key], aboutUnknownKey(key, field));
  } else if (issue.code === 'invalid_key') report(field, issue.issues[0]?.message ?? issue.message);
  else if (valueAt(written, ...field) === undefined) report(field, 'is required');
  else if (issue.code === 'invalid_type') report(field, `write ${TYPE_NAMES[issue.expected] ?? issue.expected}`);
  else report(field, issue.code === 'too_small' ? 'must not be empty' : issue.message);
}

function aboutUnknownKey(key: string, field: FieldPath): string {
  const known = keysAt(field);
  const meant = nearest(key, known);
  if (meant) return `unknown key; write "${meant}"`;

  const isAtTop = field.length === 0;
  if (isAtTop || field[0] === 'build') {
    const flag = ONLY_A_FLAG.get(nearest(key, [...ONLY_A_FLAG.keys()]) ?? '');
    if (flag) return flag;
    const elsewhere = nearest(key, keysAt(isAtTop ? ['build'] : []));
    if (elsewhere) return `unknown key; write "${elsewhere}" ${isAtTop ? 'under "build"' : 'at the top level'}`;
  }
  return `unknown key; write one of ${known.join(', ')}`;
}

interface SchemaNode {
  shape?: Record<string, SchemaNode>;
  unwrap?(): SchemaNode;
}

// Optional, nullable and array schemas all unwrap, so list positions need no step of their own.
function keysAt(field: FieldPath): string[] {
  const shapeOf = (node?: SchemaNode): Record<string, SchemaNode> =>
    node?.shape ?? (node ? shapeOf(node.unwrap?.()) : {});
  let shape = shapeOf(policySchema as SchemaNode);
  for (const step of field) if (typeof step === 'string') shape = shapeOf(shape[step]);
  return Object.keys(shape).filter((key) => key !== '$schema');
}
