import { isMergeKey, type YamlNode } from '../go-yaml/nodes.js';
import { isNull } from '../go-yaml/scalar-type.js';
import { type Operation, stringOf } from './operations.js';
import { isIndex, type Pointer, takesFrom } from './pointers.js';

/** What is certain about one place in the patched object, whatever the object was. */
export interface Place {
  /** `leaf` is a scalar or null. An `unknown` place may be anything, or absent. */
  readonly holds: 'unknown' | 'absent' | 'leaf' | 'list' | 'map';
  /** The value that the patch put here. */
  readonly value?: YamlNode | undefined;
  /** The operation that last wrote or removed it. */
  readonly writer?: Operation;
  /** Whether a map has no keys but those in `children`. */
  readonly closed?: boolean;
  /** Whether a later operation changed the items of a list. */
  edited?: boolean;
  readonly children: Map<string, Place>;
}

export type Outcome =
  | { readonly type: 'applies'; readonly root: Place }
  | { readonly type: 'fails'; readonly pointer: Pointer; readonly obstacle: Place }
  /** An operation is malformed in itself. */
  | { readonly type: 'malformed' };

const place = (holds: Place['holds'], writer?: Operation): Place => ({ holds, writer, children: new Map() });

/** Runs a JSON patch on an object of which only this is known: it has a kind and a metadata.name. */
export function dryRun(operations: readonly Operation[], pointers: readonly Pointer[]): Outcome {
  let taken = 0;
  const take = (operation: Operation, member: Pointer['member']): Pointer | undefined =>
    pointers[taken]?.operation === operation && pointers[taken]?.member === member ? pointers[taken++] : undefined;

  let root = place('map');
  const metadata = place('map');
  metadata.children.set('name', place('leaf'));
  root.children.set('kind', place('leaf')).set('metadata', metadata);

  for (const operation of operations) {
    const op = stringOf(operation.op);
    const from = take(operation, 'from');
    const path = take(operation, 'path');
    if (path?.text === '' && op === 'test') continue;
    if (path?.text === '' && op === 'replace' && operation.value?.type === 'map') {
      root = written(operation.value, operation);
      continue;
    }
    if (!path || path.steps.length === 0) return { type: 'malformed' };

    let next = op === 'add' || op === 'replace' ? written(operation.value, operation) : place('unknown', operation);
    if (takesFrom(operation)) {
      if (!from || from.steps.length === 0) return { type: 'malformed' };
      const source = op === 'move' ? change(root, from, place('absent', operation)) : change(root, from);
      if (source.blocked) return { type: 'fails', pointer: from, obstacle: source.place };
    } else if (op === 'remove') {
      next = place('absent', operation);
    } else if (op !== 'add' && op !== 'replace' && op !== 'test') {
      return { type: 'malformed' };
    }
    const destination = change(root, path, op === 'test' ? undefined : next);
    if (destination.blocked) return { type: 'fails', pointer: path, obstacle: destination.place };
  }
  return { type: 'applies', root };
}

/** Follows the pointer and, given `next`, puts that there. */
function change(root: Place, { steps }: Pointer, next?: Place): { blocked: boolean; place: Place } {
  let parent = root;
  for (const [position, step] of steps.entries()) {
    const isLast = position === steps.length - 1;
    const mayIndex = isIndex(step) || (step === '-' && isLast);
    if (parent.holds === 'absent' || parent.holds === 'leaf' || (parent.holds === 'list' && !mayIndex)) {
      return { blocked: true, place: parent };
    }
    // Items shift, and one item has several indexes, so nothing is remembered of them.
    if (mayIndex && parent.holds !== 'map') {
      parent.edited ||= next !== undefined;
      break;
    }

    const child = childOf(parent, step);
    if (isLast && next?.holds === 'absent' && child.holds === 'absent') return { blocked: true, place: child };
    parent.children.set(step, isLast && next ? next : child);
    parent = child;
  }
  return { blocked: false, place: parent };
}

export function childOf(parent: Place, key: string): Place {
  const isOpen = parent.holds === 'unknown' || (parent.holds === 'map' && !parent.closed);
  return parent.children.get(key) ?? (isOpen ? place('unknown') : place('absent', parent.writer));
}

function written(value: YamlNode | undefined, writer: Operation): Place {
  const children = new Map<string, Place>();
  if (value?.type !== 'map') return { holds: value?.type === 'list' ? 'list' : 'leaf', value, writer, children };
  for (const pair of value.pairs) {
    const key = stringOf(pair.key);
    // Go respells a key that is a number or a boolean, and a merge brings keys of its own.
    if (key === undefined || isMergeKey(pair.key)) return { holds: 'map', value, writer, children: new Map() };
    children.set(key, written(pair.value, writer));
  }
  return { holds: 'map', value, writer, closed: true, children };
}

/** Whether the patch surely left no text here. */
export function isBlank({ holds, value, writer }: Place): boolean {
  if (!writer || holds === 'unknown') return false;
  return value?.type !== 'scalar' || value.value === '' || isNull(value);
}
