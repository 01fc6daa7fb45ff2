import { textOf } from '../../syntax/go-yaml/nodes.js';
import { isNull, isNullOrEmpty } from '../../syntax/go-yaml/scalar-type.js';
import { type Operation, OPERATION_NAMES, stringOf } from '../../syntax/patch/operations.js';
import { takesFrom } from '../../syntax/patch/pointers.js';
import type { Note } from './reading.js';
import { patchTextRule } from './text-rule.js';
import { quote } from './wording.js';

const NAMES = 'add, remove, replace, move, copy or test';
const SYNONYMS = new Map([
  ['delete', 'remove'],
  ['update', 'replace'],
  ['set', 'replace'],
  ['append', 'add'],
  ['insert', 'add'],
  ['create', 'add'],
  ['rename', 'move'],
]);

export const patchOperation = patchTextRule({
  id: 'patch-operation',
  summary: 'Each operation of a JSON patch needs a known op and its members',
  severity: 'deny',
  inspect({ patch }, note) {
    for (const operation of patch.operations) {
      const evidence = `${textOf(operation.op)} ${textOf(operation.path)}`;
      for (const fault of faultsIn(operation)) note({ ...fault, evidence });
    }
  },
});

function faultsIn(operation: Operation): Note[] {
  const { node, op, path, value } = operation;
  if (isNullOrEmpty(node))
    return [{ offset: node.start, message: 'an operation is empty; remove the stray list item' }];

  const name = stringOf(op) ?? '';
  const notes: Note[] = [];
  if (!OPERATION_NAMES.includes(name)) notes.push({ offset: (op ?? node).start, message: wrongOp(textOf(op)) });
  for (const member of takesFrom(operation) ? (['from', 'path'] as const) : (['path'] as const)) {
    const pointer = operation[member];
    if (stringOf(pointer) !== undefined) continue;
    const wrong = pointer && !isNull(pointer) ? `${member} is not a string` : `the operation has no ${member}`;
    notes.push({
      offset: (pointer ?? node).start,
      message: `${wrong}; write "${member}: /spec/..." in the same list item`,
    });
  }

  if (stringOf(path) === '' && (name === 'replace' || name === 'test') && value?.type !== 'map') {
    notes.push({
      offset: node.start,
      message: `an empty path is the whole object; give ${name} a map as its value, or a path`,
    });
  } else if (!value && notes.length === 0 && (name === 'add' || name === 'replace' || name === 'test')) {
    notes.push({ offset: node.start, message: `${name} has no value, which reads as null; add value`, doubtful: true });
  } else if (notes.length === 0) {
    notes.push(...strayMember(operation));
  }
  return notes;
}

function wrongOp(written: string): string {
  if (written === '') return `the operation has no op; add "op:" with ${NAMES}`;
  const word = written
    .slice(0, 20)
    .toLowerCase()
    .replace(/[^a-z]/g, '');
  const meant = OPERATION_NAMES.includes(word) ? word : SYNONYMS.get(word);
  // A long one is a whole line that ran together, values and all.
  return `${written.length > 20 ? 'this op' : `op ${quote(written)}`} is unknown; write ${meant ?? NAMES}`;
}

/** The keys of a value that lost their indentation. */
function strayMember({ node, value }: Operation): Note[] {
  if (node.type !== 'map' || value?.type !== 'scalar' || value.end > value.start) return [];
  const stray = node.pairs.find(
    ({ key }) => key.start >= value.start && !['op', 'path', 'from', 'value'].includes(textOf(key)),
  );
  if (!stray) return [];
  const message = 'this key is ignored, and value is null; indent it under value';
  return [{ offset: stray.key.start, message, doubtful: true }];
}
