import { type Document, isScalar, LineCounter, parseDocument, type Scalar, type YAMLError } from 'yaml';
import type { core } from 'zod';
import type { Policy } from '../../model/policy.js';
import { type FieldPath, formatField, valueAt } from '../../syntax/json.js';
import { lookAlikeSpaceAt } from '../../syntax/look-alike-space.js';
import { nearest } from '../../syntax/nearest.js';
import { locateField } from '../../syntax/yaml-position.js';
import { compilePolicy } from './compile.js';
import type { ReportMistake } from './mistake.js';
import { policySchema } from './schema.js';

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
  string: 'a string',
};

const TOO_DEEP = 'the file nests too deeply to be read; flatten it';

/** Throws an Error with one line a mistake: `file:line:column: field: reason`. */
export function parsePolicy(text: string, file: string): Policy {
  const lineCounter = new LineCounter();
  const document = documentOf(text, file, lineCounter);
  const mistakes = document.errors
    .slice(0, 1)
    .map((error) => ({ offset: error.pos[0], reason: reasonOf(error, text) }));
  const report: ReportMistake = (field, reason, offsetInText) => {
    const place = locateField(document, field);
    const offset =
      offsetInText !== undefined && isScalar(place.node) ? offsetInFile(text, place.node, offsetInText) : place.offset;
    mistakes.push({ offset, reason: field.length === 0 ? reason : `${formatField(field)}: ${reason}` });
  };

  if (mistakes.length === 0) {
    const policy = policyOf(() => document.toJS() ?? {}, report);
    if (policy && mistakes.length === 0) return policy;
  }
  const lines = mistakes
    .sort((one, other) => one.offset - other.offset)
    .map(({ offset, reason }) => {
      const { line, col } = lineCounter.linePos(offset);
      return `${file}:${line}:${col}: ${reason}`;
    });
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

function policyOf(read: () => unknown, report: ReportMistake): Policy | undefined {
  let written: unknown;
  try {
    written = read();
  } catch (error) {
    // An alias without an anchor, which is also what an unquoted `*-dev` is.
    report([], `${(error as Error).message}; quote a pattern that starts with *`);
    return undefined;
  }
  const result = policySchema.safeParse(written);
  if (result.success) return compilePolicy(result.data, report);
  for (const issue of result.error.issues) reportIssue(issue, written, report);
  return undefined;
}

function reportIssue(issue: core.$ZodIssue, written: unknown, report: ReportMistake): void {
  const field = issue.path as FieldPath;
  if (issue.code === 'unrecognized_keys') {
    const known = keysAt(field);
    for (const key of issue.keys) {
      const meant = nearest(key, known);
      report([...field, key], `unknown key; write ${meant ? `"${meant}"` : `one of ${known.join(', ')}`}`);
    }
  } else if (valueAt(written, ...field) === undefined) report(field, 'is required');
  else if (issue.code === 'invalid_type') report(field, `write ${TYPE_NAMES[issue.expected] ?? issue.expected}`);
  else report(field, issue.code === 'too_small' ? 'must not be empty' : issue.message);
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
