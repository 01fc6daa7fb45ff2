import type { Schema, ValidationRule } from '../../model/api.js';
import { holdsPlaceholder } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { compileExpression } from '../../syntax/cel/expression.js';
import { type FieldPath, isObject, type Json } from '../../syntax/json.js';
import { memoize } from '../../syntax/memoize.js';
import { celValueOf } from './cel-value.js';
import { schemaOfKey } from './defaults.js';
import { faultOf, validatedIn } from './validation.js';

const MAX_MESSAGE_LENGTH = 200;

export const crdRuleFailed: BuildRule = {
  id: 'crd-rule-failed',
  summary: "An object that breaks a CEL rule of its kind's CustomResourceDefinition",
  severity: 'deny',
  needs: 'build',
  isFallback: true,
  *check(build) {
    for (const validated of validatedIn(build)) {
      const { defaulted, schema, known, violations } = validated;
      // A rule is written for an object that fits the schema, and says nothing new about one that does not.
      if (known.origin === 'kubernetes' || violations.length > 0) continue;
      for (const { field, broken } of brokenRules(defaulted, schema, [])) {
        const message = `the definition of ${known.kind} refuses this: ${wordingOf(broken)}`;
        yield faultOf({ cause: 'rule', field }, message, validated, build);
      }
    }
  },
};

function* brokenRules(
  value: Json | undefined,
  schema: Schema | undefined,
  field: FieldPath,
): Iterable<{ field: FieldPath; broken: ValidationRule }> {
  if (!schema || value === undefined || value === null) return;
  const rules = schema['x-kubernetes-validations'] ?? [];
  if (rules.length > 0 && !holdsPlaceholder(value)) {
    const self = celValueOf(value, schema);
    for (const rule of rules) {
      // The status is the cluster's.
      if (field.length === 0 && /\bstatus\b/.test(rule.rule)) continue;
      if (isBroken(rule, self)) yield { field: [...field, ...fieldPathOf(rule)], broken: rule };
    }
  }
  if (Array.isArray(value)) {
    for (const [position, item] of value.entries()) yield* brokenRules(item, schema.items, [...field, position]);
  } else if (isObject(value)) {
    for (const [key, child] of Object.entries(value))
      yield* brokenRules(child, schemaOfKey(schema, key), [...field, key]);
  }
}

const compiled = memoize((text) => compileExpression(text, ['self', 'oldSelf']));

/** A rule that needs the old object, or that cannot be evaluated here, is not broken. */
function isBroken({ rule }: ValidationRule, self: unknown): boolean {
  const { expression } = compiled(rule);
  if (!expression || expression.reads('oldSelf')) return false;
  const outcome = expression.evaluate({ self });
  return 'value' in outcome && outcome.value === false;
}

function fieldPathOf({ fieldPath }: ValidationRule): string[] {
  return typeof fieldPath === 'string' && /^(?:\.\w+)+$/.test(fieldPath) ? fieldPath.slice(1).split('.') : [];
}

// Never its messageExpression, which may quote the object.
function wordingOf({ message, rule }: ValidationRule): string {
  const text = (typeof message === 'string' && message ? message : `failed rule ${rule}`).replace(/\s+/g, ' ').trim();
  return text.length > MAX_MESSAGE_LENGTH ? `${text.slice(0, MAX_MESSAGE_LENGTH - 3)}...` : text;
}
