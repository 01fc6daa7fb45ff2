import { type Mapping, textOf, type YamlNode } from '../../syntax/go-yaml/nodes.js';
import { nodeAt } from '../../syntax/patch/merge-documents.js';
import { patchTextRule } from './text-rule.js';

export const patchNoEffect = patchTextRule({
  id: 'patch-no-effect',
  summary: 'A patch should change something',
  severity: 'warn',
  inspect({ patch, targeted }, note) {
    if (patch.documents.some(({ unread }) => unread !== undefined)) return;
    if (patch.type === 'empty')
      note({ offset: 0, message: 'the patch holds no operation and no object; write one, or remove the entry' });
    const [first] = patch.operations;
    // A lone test with a value is a way to assert something about the chart.
    if (first && patch.operations.every(({ op, value }) => textOf(op) === 'test' && !value)) {
      note({ offset: first.node.start, message: 'the patch only tests, and changes nothing; add an operation' });
    }
    for (const object of patch.objects) {
      const directive = nodeAt(object, '$patch');
      const namespace = nodeAt(nodeAt(object, 'metadata'), 'namespace');
      if (directive && textOf(directive) === 'replace') {
        note({
          offset: directive.start,
          message: '"$patch: replace" at the top makes kustomize ignore the patch; move it into the map to replace',
        });
      } else if (onlyNames(object)) {
        const message =
          targeted && namespace
            ? 'a strategic merge patch cannot change the name or namespace; use a JSON patch'
            : 'the patch only names an object; add the fields to change, or "$patch: delete"';
        note({ offset: (namespace ?? object).start, message });
      }
    }
  },
});

function onlyNames(object: Mapping): boolean {
  const hasOnly = (node: YamlNode | undefined, keys: string[]): boolean =>
    node?.type === 'map' && node.pairs.every(({ key }) => keys.includes(textOf(key)));
  return (
    hasOnly(object, ['apiVersion', 'kind', 'metadata']) && hasOnly(nodeAt(object, 'metadata'), ['name', 'namespace'])
  );
}
