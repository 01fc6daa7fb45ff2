import { forEachMap, textOf } from '../../syntax/go-yaml/nodes.js';
import { formatPointer } from '../../syntax/json.js';
import type { Operation } from '../../syntax/patch/operations.js';
import { isIndex, type Pointer, pointerOf, takesFrom } from '../../syntax/patch/pointers.js';
import { METADATA_STRINGS, OBJECT, type Schema, schemaBelow } from './field-schemas.js';
import { patchTextRule } from './text-rule.js';
import { quote } from './wording.js';

// Elsewhere, as in a chart's values, only the names and a domain before the slash suggest such a key.
const STRING_MAP = /(?:[aA]nnotations|[lL]abels|[sS]elector)$|^(?:limits|requests)$/;
const DOMAIN = /^[a-z0-9.-]{1,250}\.[a-z]{2,20}$/;

export const patchPointerUnescapedSlash = patchTextRule({
  id: 'patch-pointer-unescaped-slash',
  summary: 'A slash inside a label or annotation key is written ~1',
  severity: 'deny',
  dependsOnKind: true,
  inspect({ patch, pointers }, note, isBuiltIn) {
    let nested: Set<string> | undefined;
    for (const pointer of pointers) {
      const slashed = slashedKey(pointer, isBuiltIn);
      if (!slashed) continue;
      const { member, node, steps, text } = pointer;
      nested ??= keysOfCollections(patch.operations);
      if (nested.has(steps[slashed.position] ?? '')) continue;
      const meant = formatPointer([...steps.slice(0, slashed.position), steps.slice(slashed.position).join('/')]);
      note({
        offset: node.start,
        message: `a slash inside a key must be written ~1; write ${member} ${quote(meant)}`,
        evidence: text,
        doubtful: !slashed.certain,
      });
    }
  },
});

/** The step at which a key with a slash in it begins. */
export function slashedKey({ steps }: Pointer, isBuiltIn: boolean): { position: number; certain: boolean } | undefined {
  let schema: Schema | undefined = OBJECT;
  for (let position = 0; position < steps.length - 1; position += 1) {
    const step = steps[position] ?? '';
    if (schema === METADATA_STRINGS) {
      // Every kind has the same metadata of its own, but a custom resource's template may hold anything.
      if (isBuiltIn || steps[0] === 'metadata') return { position, certain: true };
      return isIndex(step) ? undefined : { position, certain: false };
    }
    const isLikely = position === steps.length - 2 && DOMAIN.test(step) && STRING_MAP.test(steps[position - 1] ?? '');
    if (isLikely) return { position, certain: false };
    schema = schemaBelow(schema, step);
  }
  return undefined;
}

/** The keys under which the patch itself may put a map or a list, so that a pointer can go below them. */
function keysOfCollections(operations: readonly Operation[]): Set<string> {
  const keys = new Set<string>();
  for (const operation of operations) {
    const { value } = operation;
    if (takesFrom(operation) || (value && value.type !== 'scalar'))
      keys.add(pointerOf(operation, 'path')?.steps.at(-1) ?? '');
    if (!value) continue;
    forEachMap(value, ({ pairs }) => {
      for (const pair of pairs) if (pair.value.type !== 'scalar') keys.add(textOf(pair.key));
    });
  }
  return keys;
}
