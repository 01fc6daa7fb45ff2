import type { CelEnv, CelValue } from '@bufbuild/cel';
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

/** The library has no cost limit, but it finds every function through `funcs`. */
function withPrices(plain: CelEnv): CelEnv {
  const find = (name: string): Overloads | undefined => {
    const overloads = plain.funcs.find(name);
    if (!overloads) return undefined;
    const price = PRICES[name] ?? readsTexts;
    return {
      name,
      [Symbol.iterator]: () => overloads[Symbol.iterator](),
      call(id, target, args) {
        charge(1);
        price(target, args);
        return overloads.call(id, target, args);
      },
    };
  };
  const funcs: unknown = Object.create(plain.funcs, { find: { value: find } });
  return Object.create(plain, { funcs: { value: funcs } }) as CelEnv;
}
