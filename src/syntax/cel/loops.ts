import type { CelFunc, CelList, CelValue } from '@bufbuild/cel';
import { charge } from './cost.js';
import { cel } from './library.js';
import { nameOf, nodesOf, type Node } from './tree.js';

// No expression can call these: a name cannot start with "@".
const LOOP = '@loop';
const APPEND = '@append';

/** Rewrites the loops that `all`, `map` and their kin stand for, so that each pays for its turns before it starts. */
export function meterLoops(root: Node): void {
  for (const node of nodesOf(root)) {
    if (node.exprKind.case !== 'comprehensionExpr') continue;
    const loop = node.exprKind.value;
    if (!loop.loopStep || !loop.iterRange) continue;
    const steps = nodesOf(loop.loopStep);
    loop.iterRange = paying(loop.iterRange, steps.length);
    if (loop.accuInit?.exprKind.case === 'listExpr') appendInPlace(steps, loop.accuVar);
  }
}

function paying(range: Node, costPerTurn: number): Node {
  const call = cel().parse(`pay(range, ${String(costPerTurn)})`).expr;
  if (call?.exprKind.case !== 'callExpr') throw new Error('a call did not parse as a call');
  call.id = range.id;
  call.exprKind.value.function = LOOP;
  call.exprKind.value.args[0] = range;
  return call;
}

/** `map` and `filter` add to their result with `+`, which would copy it at every turn. */
function appendInPlace(steps: readonly Node[], result: string): void {
  for (const { exprKind } of steps) {
    if (exprKind.case !== 'callExpr' || exprKind.value.function !== '_+_') continue;
    const [list, added] = exprKind.value.args;
    if (nameOf(list) === result && added?.exprKind.case === 'listExpr') exprKind.value.function = APPEND;
  }
}

export function loopFunctions(): CelFunc[] {
  const { celFunc, celList, isCelList, isCelMap, listType, CelScalar } = cel();
  const { DYN, INT } = CelScalar;
  const LIST = listType(DYN);
  const itemsOf = new WeakMap<CelList, CelValue[]>();
  return [
    celFunc(LOOP, [DYN, INT], DYN, (range, costPerTurn) => {
      if (isCelList(range) || isCelMap(range)) charge(range.size * Number(costPerTurn));
      return range;
    }),
    celFunc(APPEND, [LIST, LIST], LIST, (list, added) => {
      // A result starts as the library's one empty list, which must stay empty.
      const items = itemsOf.get(list) ?? [];
      const result = items.length > 0 ? list : celList(items);
      itemsOf.set(result, items);
      items.push(...added);
      return result;
    }),
  ];
}
