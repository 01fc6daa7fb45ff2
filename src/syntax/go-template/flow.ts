import { append } from '../lists.js';
import { ANY, Usage } from './usage.js';

/** What an expression may stand for: places in the values, maps and lists that a template makes, and literal texts. */
export type Flow = readonly (Usage | Container | string)[];

/** A list's entries are all under ANY. */
export type Container = Map<string, Flow>;

export function fieldOfFlow(flow: Flow, key: string): Flow {
  const found = flow.flatMap((one): Flow => {
    if (typeof one === 'string') return [];
    if (one instanceof Usage) return [one.at(key)];
    return key === ANY ? [...one.values()].flat() : [...(one.get(key) ?? []), ...(one.get(ANY) ?? [])];
  });
  return [...new Set(found)];
}

export function takeWhole(flow: Flow): void {
  const reached = new Set(flow);
  // It also visits the entries that it adds.
  for (const one of reached) {
    if (one instanceof Usage) one.isTakenWhole = true;
    if (!(one instanceof Map) || takenWhole.has(one)) continue;
    takenWhole.add(one);
    for (const inner of [...one.values()].flat()) reached.add(inner);
  }
}

// A container never changes, so once is enough.
const takenWhole = new WeakSet<Container>();

/** The text of an argument that is one literal, and otherwise ANY. */
export function keyOfFlow([first, ...others]: Flow = []): string {
  return typeof first === 'string' && others.length === 0 ? first : ANY;
}

// These only test their arguments, or hand one on, or a merge of them.
const HAND_ON = new Set(
  (
    'and or default coalesce ternary required deepCopy mustDeepCopy omit pick unset concat compact uniq rest initial ' +
    'reverse without slice'
  ).split(' '),
);
const TEST = new Set('not empty eq ne kindIs kindOf typeIs typeOf typeIsLike'.split(' '));
const MERGE = new Set('merge mergeOverwrite mustMerge mustMergeOverwrite'.split(' '));

/** What one of Helm's functions gives. One that is not named here may read all of its arguments. */
export function callFunction(name: string, args: readonly Flow[]): Flow {
  const [first = [], ...rest] = args;
  // A literal among other choices is no certain key, so only places and containers are handed on.
  if (HAND_ON.has(name)) return withoutTexts(args);
  if (TEST.has(name)) return [];
  if (MERGE.has(name)) return merge(first, withoutTexts(rest));
  switch (name) {
    case 'index':
    case 'get':
      return rest.reduce((flow, key) => fieldOfFlow(flow, keyOfFlow(key)), first);
    case 'hasKey':
      fieldOfFlow(first, keyOfFlow(rest[0]));
      return [];
    case 'dig': {
      const found = args.slice(0, -2).reduce((flow, key) => fieldOfFlow(flow, keyOfFlow(key)), args.at(-1) ?? []);
      return withoutTexts([found, args.at(-2) ?? []]);
    }
    case 'first':
    case 'last':
      return fieldOfFlow(first, ANY);
    case 'list':
    case 'tuple':
      return [new Map([[ANY, withoutTexts(args)]])];
    case 'dict':
      return [dictOf(args)];
    case 'set':
      return merge(first, [dictOf(rest)]);
    default:
      takeWhole(args.flat());
      return [];
  }
}

export function withoutTexts(flows: readonly Flow[]): Flow {
  return [...new Set(flows.flat().filter((one) => typeof one !== 'string'))];
}

function dictOf(args: readonly Flow[]): Container {
  const dict = new Map<string, Flow[number][]>();
  for (let at = 0; at < args.length; at += 2) {
    const key = keyOfFlow(args[at]);
    for (const one of args[at + 1] ?? []) append(dict, key, one);
  }
  return dict;
}

/** The first argument is changed in place, and may be read later by its own name, so the others count as read. */
function merge(target: Flow, added: Flow): Flow {
  takeWhole(added);
  return withoutTexts([target, added]);
}
