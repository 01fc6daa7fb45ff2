import type { CelFunc, CelList, CelValue } from '@bufbuild/cel';
import { charge } from './cost.js';
import { cel } from './library.js';

/** Applies one of CEL's operators, such as `_<_`, and pays for it. */
export type Operate = (operator: string, left: CelValue, right: CelValue) => CelValue;

/** Kubernetes' functions on lists and sets. */
export function listFunctions(operate: Operate): CelFunc[] {
  const { celFunc, celMethod, listType, CelScalar } = cel();
  const { BOOL, DYN, INT } = CelScalar;
  const LIST = listType(DYN);

  const holds = (operator: string, left: CelValue, right: CelValue): boolean => operate(operator, left, right) === true;
  const itemsOf = (list: CelList): CelValue[] => {
    charge(list.size);
    return [...list];
  };
  const containsAll = (list: CelList, others: CelList): boolean =>
    itemsOf(others).every((item) => holds('@in', item, list));
  const extreme = (list: CelList, operator: string): CelValue => {
    if (list.size === 0) throw new Error('the list is empty');
    return itemsOf(list).reduce((best, item) => (holds(operator, item, best) ? item : best));
  };

  return [
    // The library chains the two lists, which overflows the stack when it is done thousands of times.
    celFunc('_+_', [LIST, LIST], LIST, (left, right) => [...itemsOf(left), ...itemsOf(right)]),
    celMethod('isSorted', LIST, [], BOOL, function () {
      return itemsOf(this).every((item, index) => index === 0 || !holds('_<_', item, this.get(index - 1) ?? null));
    }),
    celMethod('sum', LIST, [], DYN, function () {
      if (this.size === 0) return 0n;
      if (typeof this.get(0) === 'string') throw new Error('only numbers and durations have a sum');
      return itemsOf(this).reduce((sum, item) => operate('_+_', sum, item));
    }),
    celMethod('min', LIST, [], DYN, function () {
      return extreme(this, '_<_');
    }),
    celMethod('max', LIST, [], DYN, function () {
      return extreme(this, '_>_');
    }),
    celMethod('indexOf', LIST, [DYN], INT, function (wanted) {
      return BigInt(itemsOf(this).findIndex((item) => holds('_==_', item, wanted)));
    }),
    celMethod('lastIndexOf', LIST, [DYN], INT, function (wanted) {
      return BigInt(itemsOf(this).findLastIndex((item) => holds('_==_', item, wanted)));
    }),
    celFunc('sets.contains', [LIST, LIST], BOOL, containsAll),
    celFunc('sets.equivalent', [LIST, LIST], BOOL, (one, other) => containsAll(one, other) && containsAll(other, one)),
    celFunc('sets.intersects', [LIST, LIST], BOOL, (one, other) =>
      itemsOf(one).some((item) => holds('@in', item, other)),
    ),
  ];
}
