import { textOf } from '../../syntax/go-yaml/nodes.js';
import { childOf, dryRun, isBlank, type Place } from '../../syntax/patch/dry-run.js';
import { slashedKey } from './patch-pointer-unescaped-slash.js';
import { patchTextRule } from './text-rule.js';
import { quote } from './wording.js';

const NO_KIND = 'the patch leaves the object without a kind; keep it, or delete the object with "$patch: delete"';
const NO_NAME = 'the patch leaves the object without metadata.name; keep it, or set a new one';

export const patchCannotApply = patchTextRule({
  id: 'patch-cannot-apply',
  summary: 'The operations of a JSON patch must be able to succeed on some object',
  severity: 'deny',
  dependsOnKind: true,
  inspect({ patch, pointers, hasVariables }, note, isBuiltIn) {
    // A variable may stand for a map, or for any step of a path.
    if (patch.operations.length === 0 || hasVariables) return;
    const outcome = dryRun(patch.operations, pointers);
    if (outcome.type === 'fails' && !slashedKey(outcome.pointer, isBuiltIn)?.certain) {
      const { member, node, text } = outcome.pointer;
      note({ offset: node.start, message: `${member} ${quote(text)} ${whyBlocked(outcome.obstacle)}`, evidence: text });
    } else if (outcome.type === 'applies') {
      for (const [{ writer }, message] of damageTo(outcome.root))
        note({ offset: writer?.node.start ?? 0, message, evidence: '' });
    }
  },
});

function whyBlocked({ holds, writer }: Place): string {
  if (!writer) return 'leads below a string; shorten it';
  const earlier = `the ${textOf(writer.op)} at ${quote(textOf(writer.from ?? writer.path))}`;
  if (holds === 'absent') return `does not exist after ${earlier}; add its parent first, or reorder the operations`;
  return holds === 'list'
    ? `needs an index for the list from ${earlier}; write one`
    : `leads below the plain value from ${earlier}; make that a map`;
}

function damageTo(root: Place): [Place, string][] {
  const kind = childOf(root, 'kind');
  const metadata = childOf(root, 'metadata');
  const name = childOf(metadata, 'name');
  const annotations = childOf(metadata, 'annotations');
  const mayBeList = kind.holds === 'unknown' || textOf(kind.value).endsWith('List');

  const damage: [Place, string][] = [];
  if (isBlank(kind)) damage.push([kind, NO_KIND]);
  if (isBlank(name) && !mayBeList) damage.push([name, NO_NAME]);
  // kustomize reads the items as keys and values by turns, and panics at an odd one.
  if (annotations.value?.type === 'list' && annotations.value.items.length % 2 === 1 && !annotations.edited) {
    damage.push([annotations, 'the patch makes metadata.annotations a list; write a map, without the dashes']);
  }
  return damage;
}
