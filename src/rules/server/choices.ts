import type { Schema } from '../../model/api.js';
import { holdsPlaceholder } from '../../model/build.js';
import { nodesOf } from '../../syntax/json-tree.js';
import type { FieldPath, Json } from '../../syntax/json.js';
import type { Violation } from './violation.js';

// A form that the value breaks is certain. One that it seems to fit is so only if each of its keywords is judged.
const JUDGED = new Set(
  [
    'type required enum pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum',
    'minItems maxItems minProperties maxProperties properties items allOf anyOf oneOf not',
  ].flatMap((line) => line.split(' ')),
);
const MAX_NAMES = 8;

type Judge = (form: Schema) => Iterable<Violation>;

/** What `allOf`, `anyOf`, `oneOf` and `not` have against a value. `judge` holds it against one of their forms. */
export function* choiceViolations(value: Json, schema: Schema, field: FieldPath, judge: Judge): Iterable<Violation> {
  const { allOf = [], anyOf = [], oneOf = [], not } = schema;
  for (const form of allOf) yield* judge(form);
  if ((anyOf.length + oneOf.length === 0 && !not) || holdsPlaceholder(value)) return;

  const mayFit = (form: Schema): boolean => [...judge(form)].length === 0;
  const isSure = (form: Schema): boolean => isJudged(form) && ![...nodesOf(value)].some((node) => node.value === null);
  const refusal = (message: string): Violation => ({ cause: 'choice', field, message });
  const fitting = oneOf.filter(mayFit);
  if (anyOf.length > 0 && !anyOf.some(mayFit)) yield refusal(`fits none of the forms in its schema${adviceOn(anyOf)}`);
  else if (oneOf.length > 0 && fitting.length === 0)
    yield refusal(`fits none of the forms in its schema${adviceOn(oneOf)}`);
  else if (fitting.length > 1 && fitting.filter(isSure).length > 1)
    yield refusal(`fits several forms of which its schema takes only one${adviceOn(fitting)}`);
  else if (not && mayFit(not) && isSure(not))
    yield refusal(`has a form that its schema forbids${not.required ? `, with ${not.required.join(' and ')}` : ''}`);
}

function isJudged(form: Schema): boolean {
  const { properties = {}, items, allOf = [], anyOf = [], oneOf = [], not } = form;
  const inner = [...Object.values(properties), items, ...allOf, ...anyOf, ...oneOf, not];
  return Object.keys(form).every((keyword) => JUDGED.has(keyword)) && inner.every((one) => !one || isJudged(one));
}

/** Most forms differ in the fields that they require. */
function adviceOn(forms: readonly Schema[]): string {
  const names = forms.flatMap(({ required }) => required?.join(' with ') || []);
  const isTold = names.length > 1 && names.length <= MAX_NAMES && new Set(names).size === names.length;
  return isTold ? `; set one of ${names.join(', ')}` : '';
}
