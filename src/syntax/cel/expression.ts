import type { CelResult, CelValue } from '@bufbuild/cel';
import { check, CheckError, UNKNOWN } from './check.js';
import { COST_LIMIT, isOverCost, resetCost } from './cost.js';
import { environment } from './environment.js';
import { cel } from './library.js';
import { meterLoops } from './loops.js';
import { readsOf } from './reads.js';
import { misplacedToken, withoutComments } from './syntax.js';
import { nodesOf, type Node } from './tree.js';
import { unsupportedSyntaxIn } from './unsupported.js';
import { toCelValue } from './values.js';

export interface ExpressionProblem {
  /** `unsupported`: Kubernetes may accept the expression. */
  readonly kind: 'wrong' | 'unsupported';
  readonly message: string;
  /** In the expression's text, from 0. */
  readonly offset: number;
}

export interface EvaluationError {
  /** It can quote the data. */
  readonly message: string;
  readonly offset: number;
  readonly overCost: boolean;
}

export type Outcome =
  | { readonly value: unknown; readonly error?: undefined }
  | { readonly value?: undefined; readonly error: EvaluationError };

/** A part of a variable that an expression uses, with all that is below it unless `presenceOnly`. */
export interface Input {
  /** The variable's name, and then fields. */
  readonly path: readonly string[];
  readonly presenceOnly: boolean;
  readonly offset: number;
}

export interface Expression {
  /** All that the outcome depends on, in the order of the text. */
  readonly inputs: readonly Input[];
  reads(variable: string): boolean;
  /** Each variable is JSON, whose whole numbers become `int`. It never throws. */
  evaluate(variables: Readonly<Record<string, unknown>>): Outcome;
}

export type Compiled =
  | { readonly expression: Expression; readonly problem?: undefined }
  | { readonly expression?: undefined; readonly problem: ExpressionProblem };

/** Compiles CEL that may use these variables and, where `gives` is set, must give that type. */
export function compileExpression(text: string, variables: readonly string[], gives?: 'bool' | 'string'): Compiled {
  const code = withoutComments(text);
  let offsets: Readonly<Record<string, number>> = {};
  const offsetOf = (id: bigint | undefined): number => offsets[String(id)] ?? 0;
  const startOf = (node: Node): number => Math.min(...nodesOf(node).map(({ id }) => offsetOf(id)));
  try {
    const { expr: root, sourceInfo } = cel().parse(code);
    if (!root) return { problem: { kind: 'wrong', message: 'the expression is empty', offset: 0 } };
    offsets = sourceInfo?.positions ?? {};

    const type = check(root, variables);
    if (gives && type !== gives && type !== UNKNOWN) {
      return { problem: { kind: 'wrong', message: `it must give a ${gives}, but is of type ${type}`, offset: 0 } };
    }
    const inputs = readsOf(root, variables).map(({ node, ...read }) => ({ ...read, offset: startOf(node) }));
    meterLoops(root);
    return { expression: planned(root, inputs, offsetOf) };
  } catch (error) {
    if (error instanceof CheckError) {
      return { problem: { kind: error.kind, message: error.message, offset: offsetOf(error.node.id) } };
    }
    return { problem: syntaxProblem(code, error) };
  }
}

function syntaxProblem(text: string, error: unknown): ExpressionProblem {
  if (error instanceof RangeError) return { kind: 'unsupported', message: 'it is nested too deeply', offset: 0 };
  const unsupported = unsupportedSyntaxIn(text);
  if (unsupported) return { kind: 'unsupported', ...unsupported };

  const misplaced = misplacedToken(text);
  if (misplaced) return { kind: 'wrong', ...misplaced };

  const { location, message } = error as Error & { location?: { start: { offset: number } } };
  if (!location) return { kind: 'wrong', message, offset: 0 };
  const advice = "a choice is written a ? b : c, and a backslash in quotes '\\\\'";
  return { kind: 'wrong', message: `this cannot be read as CEL; ${advice}`, offset: location.start.offset };
}

function planned(root: Node, inputs: readonly Input[], offsetOf: (id: bigint | undefined) => number): Expression {
  const run = cel().plan(environment(), root) as (bindings: Record<string, CelValue>) => CelResult;
  const used = [...new Set(inputs.map(({ path }) => path[0] ?? ''))];

  function evaluate(variables: Readonly<Record<string, unknown>>): Outcome {
    resetCost();
    const result = withoutStackTraces(() => {
      const bindings: Record<string, CelValue> = {};
      for (const name of used) bindings[name] = toCelValue(variables[name]);
      return run(bindings);
    });
    // `||` and `exists` swallow errors, but must not swallow this one.
    if (isOverCost()) {
      const message = `it costs more than the limit of ${COST_LIMIT.toLocaleString('en')}`;
      return { error: { message, offset: 0, overCost: true } };
    }
    if (!cel().isCelError(result)) return { value: result };
    return { error: { message: result.message, offset: offsetOf(result.exprId), overCost: false } };
  }

  return { inputs, reads: (variable) => used.includes(variable), evaluate };
}

/** Errors are values in CEL. A loop can make one at every turn, and their traces would be most of its time. */
function withoutStackTraces(run: () => CelResult): CelResult {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return run();
  } catch (error) {
    return cel().celError(error);
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}
