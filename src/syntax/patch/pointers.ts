import type { YamlNode } from '../go-yaml/nodes.js';
import { type Operation, stringOf } from './operations.js';

/** A `path`, or the `from` of a move or copy, that is a string. */
export interface Pointer {
  readonly operation: Operation;
  readonly member: 'path' | 'from';
  readonly node: YamlNode;
  readonly text: string;
  /** As kustomize follows them: it drops whatever stands before the first slash. */
  readonly steps: readonly string[];
}

export function pointerOf(operation: Operation, member: Pointer['member']): Pointer | undefined {
  const node = operation[member];
  const text = stringOf(node);
  if (node === undefined || text === undefined) return undefined;
  return { operation, member, node, text, steps: stepsOf(text) };
}

// Several times faster than String.split, which is most of the cost of a small patch.
function stepsOf(text: string): string[] {
  const steps: string[] = [];
  for (let slash = text.indexOf('/'); slash !== -1;) {
    const next = text.indexOf('/', slash + 1);
    steps.push(unescaped(text.slice(slash + 1, next === -1 ? text.length : next)));
    slash = next;
  }
  return steps;
}

function unescaped(step: string): string {
  return step.includes('~') ? step.replaceAll('~1', '/').replaceAll('~0', '~') : step;
}

export function takesFrom(operation: Operation): boolean {
  const op = stringOf(operation.op);
  return op === 'move' || op === 'copy';
}

export function pointersOf(operations: readonly Operation[]): Pointer[] {
  const pointers: Pointer[] = [];
  for (const operation of operations) {
    const from = takesFrom(operation) && pointerOf(operation, 'from');
    const path = pointerOf(operation, 'path');
    if (from) pointers.push(from);
    if (path) pointers.push(path);
  }
  return pointers;
}

/** Go reads an index with strconv.Atoi, and counts a negative one from the end. */
export function isIndex(step: string): boolean {
  return /^[+-]?\d+$/.test(step);
}
