import { childrenOf, literalOf, nameOf, type Node } from './tree.js';

/** A part of a variable that an expression uses: `object.spec.url` has the path ['object', 'spec', 'url']. */
export interface Read {
  readonly path: readonly string[];
  /** The expression only asks whether it is there, as a map's key or a list's item.
   * Otherwise anything below it may be used too. */
  readonly presenceOnly: boolean;
  readonly node: Node;
}

/** Everything that the result can depend on. */
export function readsOf(node: Node, variables: readonly string[]): Read[] {
  const { exprKind } = node;
  const path = pathOf(node) ?? pathAskedFor(node);
  if (path) {
    const presenceOnly = pathOf(node) === undefined;
    return variables.includes(path[0] ?? '') ? [{ path, presenceOnly, node }] : [];
  }
  if (exprKind.case === 'comprehensionExpr') {
    const { iterRange, iterVar, loopStep } = exprKind.value;
    const unshadowed = variables.filter((name) => name !== iterVar);
    return [...(iterRange ? readsOf(iterRange, variables) : []), ...(loopStep ? readsOf(loopStep, unshadowed) : [])];
  }
  return childrenOf(node).flatMap((child) => readsOf(child, variables));
}

function below(parent: Node | undefined, field: string | undefined): string[] | undefined {
  if (!parent || field === undefined) return undefined;
  const path = pathOf(parent);
  return path && [...path, field];
}

/** `a`, `a.b`, `a['b']` and `dyn(a)`. */
function pathOf(node: Node): string[] | undefined {
  const { exprKind } = node;
  const name = nameOf(node);
  if (name !== undefined) return [name];
  if (exprKind.case === 'selectExpr') {
    return exprKind.value.testOnly ? undefined : below(exprKind.value.operand, exprKind.value.field);
  }
  if (exprKind.case !== 'callExpr') return undefined;
  const [first, second] = exprKind.value.args;
  if (exprKind.value.function === 'dyn') return first && pathOf(first);
  return exprKind.value.function === '_[_]' ? below(first, literalOf(second)) : undefined;
}

/** `has(a.b)`, `'b' in a`, and `a == null` of a whole variable. */
function pathAskedFor({ exprKind }: Node): string[] | undefined {
  if (exprKind.case === 'selectExpr') return below(exprKind.value.operand, exprKind.value.field);
  if (exprKind.case !== 'callExpr') return undefined;
  const [left, right] = exprKind.value.args;
  if (exprKind.value.function === '@in') return below(right, literalOf(left));
  if (!['_==_', '_!=_'].includes(exprKind.value.function)) return undefined;
  const isNull = right?.exprKind.case === 'constExpr' && right.exprKind.value.constantKind.case === 'nullValue';
  const name = nameOf(left);
  return isNull && name !== undefined ? [name] : undefined;
}
