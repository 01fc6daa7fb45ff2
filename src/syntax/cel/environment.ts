import type { CelEnv, CelValue } from '@bufbuild/cel';
import { memoize } from '../memoize.js';
import { charge, chargeCharacters, chargeText, chargeWhole } from './cost.js';
import { cel } from './library.js';
import { listFunctions } from './lists.js';
import { loopFunctions } from './loops.js';
import { patternFunctions } from './patterns.js';
import { stringFunctions } from './strings.js';

type Overloads = NonNullable<ReturnType<CelEnv['funcs']['find']>>;
type Price = (target: CelValue | undefined, args: readonly CelValue[]) => void;

let made: CelEnv | undefined;

/** CEL's functions and those of Kubernetes that are supported, each of which pays for its work. */
export function environment(): CelEnv {
  made ??= withPrices(
    cel().celEnv({
      funcs: [...stringFunctions(), ...patternFunctions(), ...listFunctions(operate), ...loopFunctions()],
    }),
  );
  return made;
}

function operate(operator: string, left: CelValue, right: CelValue): CelValue {
  const result = environment().funcs.find(operator)?.call(0, undefined, [left, right]);
  if (result === undefined) throw new Error('the items are not of one type that allows this');
  if (cel().isCelError(result)) throw result;
  return result;
}

const readsTexts: Price = (target, args) => {
  chargeText(target);
  for (const argument of args) chargeText(argument);
};

const compares: Price = (_, [left, right]) => {
  // A comparison reads no further than its smaller side, and one with a number or null reads nothing.
  if (typeof left === 'string' && typeof right === 'string') chargeCharacters(Math.min(left.length, right.length));
  else if (typeof left === 'object' && typeof right === 'object' && right !== null) chargeWhole(left);
};

const PRICES: Readonly<Record<string, Price>> = {
  '_==_': compares,
  '_!=_': compares,
  '@in': (_, [item, container]) => {
    if (cel().isCelList(container)) chargeWhole(container);
    else chargeText(item);
  },
  startsWith: (_, [prefix]) => {
    chargeText(prefix);
  },
  endsWith: (_, [suffix]) => {
    chargeText(suffix);
  },
  // A search from the end compares the part anew at every place.
  lastIndexOf: (text, [part]) => {
    if (typeof text === 'string' && typeof part === 'string') chargeCharacters(text.length * (1 + part.length / 100));
  },
  join: (list, [separator]) => {
    chargeWhole(list);
    if (cel().isCelList(list) && typeof separator === 'string') chargeCharacters(list.size * separator.length);
  },
  format: (text, [values]) => {
    chargeText(text);
    chargeWhole(values);
  },
};

/** The library tries every overload in turn at each call, which would be most of a rule's time. */
function callerOf(overloads: Overloads): Overloads['call'] {
  const all = [...overloads];
  let latest = all[0];
  const call: Overloads['call'] = (id, target, args) => {
    const again = latest?.call(id, target, args);
    if (again !== undefined) return again;
    for (latest of all) {
      const result = latest.call(id, target, args);
      if (result !== undefined) return result;
    }
    return undefined;
  };
  return overloads.name === 'duration' ? rememberingTexts(call) : call;
}

/** A duration is slow to make, and a cluster has few different ones. */
function rememberingTexts(call: Overloads['call']): Overloads['call'] {
  const parsed = memoize((text) => call(0, undefined, [text]), { characters: 5000 });
  return (id, target, args) => {
    const known = typeof args[0] === 'string' ? parsed(args[0]) : undefined;
    return known === undefined || cel().isCelError(known) ? call(id, target, args) : known;
  };
}

/** The library has no cost limit, but it finds every function through `funcs`. */
function withPrices(plain: CelEnv): CelEnv {
  const find = (name: string): Overloads | undefined => {
    const overloads = plain.funcs.find(name);
    if (!overloads) return undefined;
    const price = PRICES[name] ?? readsTexts;
    const call = callerOf(overloads);
    return {
      name,
      [Symbol.iterator]: () => overloads[Symbol.iterator](),
      call(id, target, args) {
        charge(1);
        price(target, args);
        return call(id, target, args);
      },
    };
  };
  const funcs: unknown = Object.create(plain.funcs, { find: { value: find } });
  // Every `a.b.c` is first looked up as an enum's value. Kubernetes has none, and the search is slow.
  const registry = { ...plain.registry, getEnum: () => undefined };
  return Object.create(plain, { funcs: { value: funcs }, registry: { value: registry } }) as CelEnv;
}
