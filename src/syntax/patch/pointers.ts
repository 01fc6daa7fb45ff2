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
  const written = text.split('/').slice(1);
  const steps = text.includes('~') ? written.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')) : written;
  return { operation, member, node, text, steps };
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

export function formatPointer(steps: readonly string[]): string {
  return steps.map((step) => `/${step.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}
