import { createRequire } from 'node:module';
import type * as Re2 from 're2js';
import type { Fault } from '../../model/finding.js';
import type { AnySubject } from '../../model/subject.js';
import { isFragment, mayBeSubstituted } from '../../rules/unfinished.js';
import { type FieldPath, type Json, valueAt } from '../../syntax/json.js';
import { type JsonPath, matchJsonPath, parseJsonPath } from '../../syntax/jsonpath.js';
import type { Condition } from './condition.js';
import type { ReportMistake } from './mistake.js';
import type { CustomRule } from './schema.js';

type ValueTest = (text: string) => boolean;

// RE2 is linear, but slow enough in JavaScript that megabytes would stall the server. What is not read does not pass.
const MAX_TESTED_CHARACTERS = 100_000;

/** A custom rule that tests the values at a path. */
export function compilePathRule(custom: CustomRule, report: ReportMistake): Condition {
  const { required, forbidden } = custom;
  const message = (custom.message ?? '').trim().replace(/\s+/g, ' ');
  if (message === '') report(['message'], 'is required');
  if (custom.messageExpression) report(['messageExpression'], 'needs an expression; write message');
  const paths = pathsOf(custom, report);
  const tests = valueTestsOf(custom, report);
  const testsValue = [custom.oneOf, custom.pattern, custom.notPattern].some((test) => test !== undefined);
  if (forbidden && (required || testsValue)) report(['forbidden'], 'cannot stand beside another test; remove one');
  if (custom.path === undefined) report([], 'add an expression, or a path and a test');
  else if (!forbidden && !required && !testsValue)
    report([], 'add a test: required, forbidden, oneOf, pattern or notPattern');

  function* faultsAt(path: JsonPath, subject: AnySubject): Iterable<Fault> {
    let tested = 0;
    for (const { field, value } of fieldsAt(path, subject.object)) {
      if (value === undefined || value === null || value === '') {
        if (required && !isFragment(subject)) yield { field, message };
        if (required || value !== '') continue;
      }
      const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
      if (forbidden) yield { field, message, evidence: text };
      if (!testsValue || mayBeSubstituted(subject, text)) continue;
      tested += text.length;
      if (tested > MAX_TESTED_CHARACTERS) yield { field, message: `${message} (too long to test)`, evidence: text };
      else if (!tests.every((passes) => passes(text))) yield { field, message, evidence: text };
    }
  }

  return {
    summary: message,
    readsUser: false,
    causeOf: ({ field }) => ({ field, restsOn: [field] }),
    *check(subject) {
      for (const path of paths) yield* faultsAt(path, subject);
    },
  };
}

function pathsOf({ path = [] }: CustomRule, report: ReportMistake): JsonPath[] {
  return [path].flat().flatMap((text, index) => {
    const parsed = parseJsonPath(text);
    if (!('error' in parsed)) return [parsed];
    report(Array.isArray(path) ? ['path', index] : ['path'], `at character ${parsed.position}, ${parsed.error}`);
    return [];
  });
}

function valueTestsOf(custom: CustomRule, report: ReportMistake): ValueTest[] {
  const tests: ValueTest[] = [];
  const allowed = custom.oneOf?.map(String);
  if (allowed) tests.push((text) => allowed.includes(text));
  for (const key of ['pattern', 'notPattern'] as const) {
    const source = custom[key];
    if (source === undefined) continue;
    const { RE2JS } = createRequire(import.meta.url)('re2js') as typeof Re2;
    try {
      const expression = RE2JS.compile(source);
      tests.push((text) => expression.matcher(text).find() === (key === 'pattern'));
    } catch (error) {
      const hint = /\(\?<?[=!]/.test(source) ? '; RE2 has no lookaround, so use pattern and notPattern' : '';
      report([key], `${(error as Error).message}${hint}`);
    }
  }
  return tests;
}

/** Every field that the path names, set or not: the plain steps after its last `[*]` or filter need not exist. */
function fieldsAt({ text, steps }: JsonPath, root: unknown): { field: FieldPath; value: Json | undefined }[] {
  const split = steps.findLastIndex(({ type }) => type === 'wildcard' || type === 'filter') + 1;
  const tail = steps.slice(split).flatMap((step): FieldPath => {
    if (step.type === 'name') return [step.name];
    return step.type === 'index' ? [step.index] : [];
  });
  return matchJsonPath({ text, steps: steps.slice(0, split) }, root).map(({ field, value }) => ({
    field: [...field, ...tail],
    value: valueAt(value, ...tail),
  }));
}
