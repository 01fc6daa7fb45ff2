import type { CelFunc } from '@bufbuild/cel';
import { nearest } from '../nearest.js';
import { compileCost, MAX_PATTERN_COST, syntaxErrorIn } from '../patch/target-pattern.js';
import { resetCost } from './cost.js';
import { environment } from './environment.js';
import { cel } from './library.js';
import { PATTERN_FUNCTIONS } from './patterns.js';
import { childrenOf, literalOf, nameOf, type Call, type Node } from './tree.js';
import { adviceOnFunction, adviceOnVariable } from './unsupported.js';

export class CheckError extends Error {
  constructor(
    readonly kind: 'wrong' | 'unsupported',
    readonly node: Node,
    message: string,
  ) {
    super(message);
  }
}

/** The type of whatever comes from a variable, which only evaluation tells. */
export const UNKNOWN = 'dyn';

const TYPE_NAMES = ['int', 'uint', 'double', 'bool', 'string', 'bytes', 'list', 'map', 'null_type', 'type'];
const MACROS = ['all', 'exists', 'exists_one', 'map', 'filter'];
const LITERAL_TYPES: Readonly<Record<string, string>> = {
  boolValue: 'bool',
  bytesValue: 'bytes',
  doubleValue: 'double',
  int64Value: 'int',
  stringValue: 'string',
  uint64Value: 'uint',
};

/** Throws a CheckError for what fails whatever the variables hold, and returns the name of the node's type. */
export function check(node: Node, variables: readonly string[]): string {
  const { exprKind } = node;
  if (exprKind.case === 'constExpr') return LITERAL_TYPES[exprKind.value.constantKind.case ?? ''] ?? UNKNOWN;
  if (exprKind.case === 'identExpr') return checkName(node, exprKind.value.name, variables);
  if (exprKind.case === 'callExpr') return checkCall(node, exprKind.value, variables);
  if (exprKind.case === 'comprehensionExpr') {
    const { iterRange, iterVar, accuVar, accuInit, loopStep } = exprKind.value;
    if (iterRange) check(iterRange, variables);
    if (loopStep) check(loopStep, [...variables, iterVar, accuVar]);
    return accuInit?.exprKind.case === 'listExpr' ? 'list' : 'bool';
  }
  if (exprKind.case === 'structExpr' && exprKind.value.messageName !== '') {
    throw new CheckError('unsupported', node, "a typed object is not supported; write a map, as in {'key': 1}");
  }
  for (const child of childrenOf(node)) check(child, variables);
  if (exprKind.case === 'selectExpr') return exprKind.value.testOnly ? 'bool' : UNKNOWN;
  return exprKind.case === 'listExpr' ? 'list' : 'map';
}

function checkName(node: Node, name: string, variables: readonly string[]): string {
  if (variables.includes(name) || TYPE_NAMES.includes(name)) return UNKNOWN;
  const advice = adviceOnVariable(name);
  if (advice) throw new CheckError('unsupported', node, `"${name}" is not supported; ${advice}`);
  const known = variables.filter((variable) => !variable.startsWith('@'));
  const meant = nearest(name, known);
  const hint = meant ? `write "${meant}"` : `use ${known.join(', ')}, or put text in quotes`;
  throw new CheckError('wrong', node, `unknown name "${name}"; ${hint}`);
}

function checkCall(node: Node, call: Call, variables: readonly string[]): string {
  // In `sets.contains(a, b)`, what looks like a target is part of the function's name.
  const prefix = nameOf(call.target);
  const qualified = `${prefix ?? ''}.${call.function}`;
  const isQualified = prefix !== undefined && !variables.includes(prefix) && isKnown(qualified);
  const name = isQualified ? qualified : call.function;
  const target = isQualified || !call.target ? undefined : check(call.target, variables);

  const overloads = environment().funcs.find(name);
  if (!overloads && !/^[_@]/.test(name)) throw unknownFunction(node, name, call);
  const types = call.args.map((argument) => check(argument, variables));
  if (!overloads) return checkOperator(node, name, types);

  const fitting = [...overloads].filter((overload) => fits(overload, target, types));
  if (fitting.length === 0 || comparesUnlike(name, types)) {
    const on = target === undefined ? '' : ` on ${target}`;
    throw new CheckError('wrong', node, `"${name.replace(/^[_@]|_$/g, '')}" cannot take (${types.join(', ')})${on}`);
  }
  checkLiteral(node, name, call);
  return commonType(fitting.map(({ result }) => result.name));
}

const isKnown = (name: string): boolean => !!environment().funcs.find(name) || !!adviceOnFunction(name);
const isOf = (type: string, wanted: string): boolean => type === UNKNOWN || wanted === UNKNOWN || type === wanted;

function commonType([first = UNKNOWN, ...others]: readonly string[]): string {
  return others.every((type) => type === first) ? first : UNKNOWN;
}

function fits(overload: CelFunc, target: string | undefined, types: readonly string[]): boolean {
  if ((overload.target === undefined) !== (target === undefined)) return false;
  if (overload.target && !isOf(target ?? UNKNOWN, overload.target.name)) return false;
  if (overload.arguments.length !== types.length) return false;
  return overload.arguments.every((wanted, index) => isOf(types[index] ?? UNKNOWN, wanted.name));
}

function comparesUnlike(name: string, [left = UNKNOWN, right = UNKNOWN]: readonly string[]): boolean {
  return (name === '_==_' || name === '_!=_') && !isOf(left, right);
}

/** The operators that are no functions: `&&`, `||`, `? :` and `[]`. */
function checkOperator(node: Node, name: string, types: readonly string[]): string {
  if (name === '_[_]') return UNKNOWN;
  const isChoice = name === '_?_:_';
  const wrong = (isChoice ? types.slice(0, 1) : types).find((type) => !isOf(type, 'bool'));
  if (wrong) throw new CheckError('wrong', node, `a condition must be true or false, but this one is of type ${wrong}`);
  return isChoice ? commonType(types.slice(1)) : 'bool';
}

function unknownFunction(node: Node, name: string, call: Call): CheckError {
  if (name === 'has') return new CheckError('wrong', node, "has() takes a field; write has(a.b), or 'b' in a");
  if (MACROS.includes(name) && call.args.length === 3) {
    const message = `${name}() with two variables is not supported; write a.${name}(key, ...) and read a[key]`;
    return new CheckError('unsupported', node, message);
  }
  if (MACROS.includes(name)) return new CheckError('wrong', node, `write a.${name}(item, EXPRESSION)`);
  const advice = adviceOnFunction(name);
  if (advice) return new CheckError('unsupported', node, `${name}() is not supported; ${advice}`);
  const meant = nearest(name, [...MACROS, ...Array.from(environment().funcs, (known) => known.name)]);
  // A later Kubernetes may have it.
  return new CheckError('unsupported', node, `unknown function ${name}()${meant ? `; write ${meant}()` : ''}`);
}

function checkLiteral(node: Node, name: string, { target, args }: Call): void {
  const isPattern = PATTERN_FUNCTIONS.includes(name);
  const argument = args[isPattern && !target ? 1 : 0];
  const text = literalOf(argument);
  if (!argument || text === undefined) return;
  if (isPattern) {
    if (compileCost(text) > MAX_PATTERN_COST) throw new CheckError('unsupported', argument, 'the pattern is too large');
    const error = syntaxErrorIn(text);
    if (error) throw new CheckError('wrong', argument, `the pattern is not RE2: ${error}`);
  }
  if (name === 'duration' || name === 'timestamp') {
    resetCost();
    if (!cel().isCelError(cel().plan(environment(), node)())) return;
    const example = name === 'duration' ? "'1h30m'; the largest unit is h" : "'2030-01-31T00:00:00Z'";
    throw new CheckError('wrong', argument, `'${text}' is no ${name}; write one like ${example}`);
  }
}
