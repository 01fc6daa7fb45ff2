import type { Fault } from '../../model/finding.js';
import type { AnySubject } from '../../model/subject.js';
import { isFragment, mayBeSubstituted } from '../../rules/unfinished.js';
import { compileExpression, type Expression, type Outcome } from '../../syntax/cel/expression.js';
import { rememberingPasses } from '../../syntax/cel/remember.js';
import { startsWithPath } from '../../syntax/json-tree.js';
import type { FieldPath } from '../../syntax/json.js';
import { LineIndex } from '../../syntax/text-position.js';
import { evidenceOfWhole } from './authored.js';
import type { Cause, Condition } from './condition.js';
import { decidingField, type Passes } from './deciding-field.js';
import { evidenceOf, fieldsReadBy, placeOf } from './expression-fields.js';
import {
  mayReachSecretData,
  mayReachValues,
  problemWithRequest,
  reads,
  VARIABLES,
  variablesOf,
} from './expression-variables.js';
import type { ReportMistake } from './mistake.js';
import type { CustomRule } from './schema.js';

const PATH_KEYS = ['path', 'required', 'forbidden', 'oneOf', 'pattern', 'notPattern'] as const;
const MAX_MESSAGE_LENGTH = 1000;

const inOneLine = (text: string): string => text.trim().replace(/\s+/g, ' ');

/** A custom rule in CEL. Anything but `true` is a fault, an error too. */
export function compileExpressionRule(custom: CustomRule, report: ReportMistake): Condition {
  for (const key of PATH_KEYS)
    if (custom[key] !== undefined) report([key], 'cannot stand beside expression; remove one');
  const text = custom.expression ?? '';
  const compiled = compileAt('expression', custom, report);
  const condition = compiled && rememberingPasses(compiled);
  const wording = compileAt('messageExpression', custom, report);
  for (const { offset } of wording?.inputs.filter(mayReachValues) ?? []) {
    const reason =
      'a message is logged, and this may reach values; name one field outside them, such as object.metadata.name';
    report(['messageExpression'], reason, offset);
  }
  const onSecrets = custom.kinds.includes('Secret') ? wording?.inputs : undefined;
  for (const { offset } of onSecrets?.filter(mayReachSecretData) ?? []) {
    const reason =
      "a message is printed, and this may reach a Secret's data; name a field such as object.metadata.name";
    report(['messageExpression'], reason, offset);
  }
  const summary = inOneLine(custom.message ?? `this must be true: ${text}`);

  function messageFor(subject: AnySubject): string {
    const worded = wording?.evaluate(subject.once(variablesOf)).value;
    return (typeof worded === 'string' && inOneLine(worded.slice(0, MAX_MESSAGE_LENGTH))) || summary;
  }

  return {
    summary,
    readsUser: [condition, wording].some((expression) => expression && reads(expression, 'request', 'userInfo')),
    check(subject) {
      if (!condition) return [];
      const outcome = condition.evaluate(subject.once(variablesOf));
      if (outcome.value === true) return [];
      const fault = faultOf({ text, condition, outcome }, subject);
      return fault ? [{ ...fault, message: messageFor(subject) + fault.message }] : [];
    },
    causeOf: ({ field }, subject) => (compiled ? causeOf(compiled, field, subject) : { field, restsOn: [] }),
  };
}

function causeOf(condition: Expression, field: FieldPath, subject: AnySubject): Cause {
  const passes: Passes = (object) => {
    const { value } = condition.evaluate({ ...subject.once(variablesOf), object });
    return typeof value === 'boolean' ? value : undefined;
  };
  const deciding = passes(subject.object) === false ? decidingField(subject.object, field, passes) : field;
  const read = fieldsReadBy(condition, subject.object).filter(({ presenceOnly }) => !presenceOnly);
  const restsOn = read.flatMap((one) => {
    if (startsWithPath(deciding, one.field)) return [deciding];
    const isRuledOut = startsWithPath(one.field, field) && !startsWithPath(one.field, deciding);
    return isRuledOut ? [] : [one.field];
  });
  return { field: deciding, restsOn };
}

function compileAt(
  key: 'expression' | 'messageExpression',
  custom: CustomRule,
  report: ReportMistake,
): Expression | undefined {
  const text = custom[key];
  if (text === undefined) return undefined;
  const { expression, problem } = compileExpression(text, VARIABLES, key === 'expression' ? 'bool' : 'string');
  if (problem) report([key], problem.message, problem.offset);
  for (const input of expression?.inputs ?? []) {
    const reason = problemWithRequest(input);
    if (reason) report([key], reason, input.offset);
  }
  return expression;
}

interface Failed {
  readonly text: string;
  readonly condition: Expression;
  readonly outcome: Outcome;
}

/** Its message is what to add to the rule's own. Undefined where the failure says nothing about the object. */
function faultOf(failed: Failed, subject: AnySubject): Fault | undefined {
  const { condition, outcome } = failed;
  const read = fieldsReadBy(condition, subject.object);
  const field = placeOf(read, subject.kind || 'spec' in subject.object ? ['spec'] : []);

  // What a manifest lacks, or holds a variable for, is decided when it is built.
  if (isFragment(subject) && read.some(({ value }) => value === undefined)) return undefined;
  if (subject.fromFile && read.some(({ value }) => mayBeSubstituted(subject, JSON.stringify(value)))) return undefined;

  if (!subject.user && outcome.error?.message === 'field not found: userInfo') {
    return subject.isStored ? undefined : { field, message: ' (depends on who writes it)', doubtful: true };
  }
  const readsNamespace =
    reads(condition, 'request', 'namespace') || reads(condition, 'object', 'metadata', 'namespace');
  // A built object has the namespace that it will have, or none at all.
  if (subject.kind && subject.namespace === '' && readsNamespace) {
    return { field, message: ' (depends on the namespace, which the manifest does not name)', doubtful: true };
  }

  // A rule on who may write, or on no field at all, is about every edit.
  const isOfAnyEdit = read.length === 0 || reads(condition, 'request', 'userInfo');
  const isOfWrite = isOfAnyEdit || reads(condition, 'oldObject');
  const evidence = (isOfAnyEdit ? evidenceOfWhole(subject.object) : '') + evidenceOf(read, subject.object);
  const message = outcome.value === false ? '' : ` (could not be evaluated: ${reasonOf(failed, subject)})`;
  return { field, message, evidence, isOfWrite };
}

function reasonOf({ text, condition, outcome: { error } }: Failed, { object }: AnySubject): string {
  if (!error) return 'the expression gave neither true nor false';
  if (error.overCost) return error.message;
  const [, missing] = /^field not found: (.+)$/.exec(error.message) ?? [];
  const isNamedInRule = missing !== undefined && condition.inputs.some(({ path }) => path.includes(missing));
  if (isNamedInRule) return `there is no field "${missing}"; test for it with has()`;

  const { line, column } = new LineIndex(text).positionOf(error.offset);
  const place = `at ${line}:${column} of the expression`;
  // The library's message can quote what was read.
  return object.kind === 'Secret' || condition.inputs.some(mayReachValues)
    ? `an error ${place}`
    : `${inOneLine(error.message.slice(0, 200))}, ${place}`;
}
