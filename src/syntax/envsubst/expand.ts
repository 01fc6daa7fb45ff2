import { applyOperator, ExpansionLimit, MAX_LENGTH } from './operators.js';
import { type Expression, isDefaulting, type Part } from './parse.js';

export interface Scope {
  /** Undefined for a value that cannot be known. */
  valueOf(expression: Expression): string | undefined;
  /** What an expression gives if it rests on such a value. */
  readonly unknown: string;
}

/** Throws an EnvsubstError where Flux fails, or an ExpansionLimit. */
export function expand(parts: readonly Part[], scope: Scope): string {
  let text = '';
  for (const part of parts) {
    text += evaluate(part, scope) ?? scope.unknown;
    if (text.length > MAX_LENGTH) throw new ExpansionLimit();
  }
  return text;
}

function evaluate(part: Part, scope: Scope): string | undefined {
  if (typeof part === 'string') return part;
  const value = scope.valueOf(part);
  const operands = part.operands.map((operand) => evaluate(operand, scope));
  if (value === undefined) return undefined;
  if (value !== '' && isDefaulting(part.operator)) return value;
  if (!operands.every((operand) => operand !== undefined)) return undefined;
  if (operands.reduce((sum, operand) => sum + operand.length, 0) > MAX_LENGTH) throw new ExpansionLimit();
  return applyOperator(part, value, operands);
}

/** Every expression, the nested ones too. Flux looks each one up, even in a default that it does not need. */
export function expressionsIn(parts: readonly Part[]): Expression[] {
  return parts.flatMap((part) => (typeof part === 'string' ? [] : [part, ...expressionsIn(part.operands)]));
}
