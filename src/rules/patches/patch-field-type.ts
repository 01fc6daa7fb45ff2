import { isMergeKey, textOf, type YamlNode } from '../../syntax/go-yaml/nodes.js';
import { isNull, scalarType } from '../../syntax/go-yaml/scalar-type.js';
import { nodeAt } from '../../syntax/patch/merge-documents.js';
import { isTemplate } from '../../syntax/patch/problem.js';
import { OBJECT, type Schema, schemaBelow } from './field-schemas.js';
import type { Note } from './reading.js';
import { patchTextRule } from './text-rule.js';
import { quote } from './wording.js';

const WANTED = {
  map: 'a map, without dashes',
  list: 'a list, with "- " before each item',
  string: 'a string, in quotes',
  number: 'a number, without quotes',
};

export const patchFieldType = patchTextRule({
  id: 'patch-field-type',
  summary: 'A patch should give well-known fields the type that they have',
  severity: 'deny',
  inspect({ patch, pointers, targeted }, note) {
    for (const { member, operation, steps, text } of pointers) {
      const schema = steps.reduce<Schema | undefined>(schemaBelow, OBJECT);
      if (member !== 'path' || !operation.value || !schema) continue;
      if (steps.length === 0 && text !== '') continue;
      if (!['add', 'replace', 'test'].includes(textOf(operation.op))) continue;
      // kustomize turns an object's own annotations into strings.
      const isOwnAnnotation = steps.length === 3 && steps[0] === 'metadata' && steps[1] === 'annotations';
      if (isOwnAnnotation && operation.value.type === 'scalar') continue;
      new TypeCheck(note, 'operation').visit(operation.value, schema, steps.at(-1) ?? 'value');
    }
    for (const object of patch.objects) {
      const check = new TypeCheck(note, 'merge');
      for (const name of ['labels', 'annotations']) {
        const node = nodeAt(nodeAt(object, 'metadata'), name);
        if (node) check.ownMetadata(node, name, targeted);
      }
      check.visit(object, OBJECT, 'the patch');
    }
  },
});

/** Mostly warnings: a custom resource may differ, and kustomize leaves most of these to the API server. */
class TypeCheck {
  private readonly done = new Set<YamlNode>();

  constructor(
    private readonly note: (note: Note) => void,
    private readonly within: 'operation' | 'merge',
  ) {}

  ownMetadata(node: YamlNode, name: string, targeted: boolean): void {
    if (!targeted && name !== 'annotations') return;
    // kustomize reads the items as keys and values by turns, and panics at an odd one.
    if (node.type === 'list' && node.items.length % 2 === 1) {
      this.note({ offset: node.start, message: `metadata.${name} is a list; write ${WANTED.map}`, evidence: '' });
      this.done.add(node);
    } else if (node.type === 'map') {
      for (const { key, value } of node.pairs) {
        // kustomize turns these into strings itself.
        if (value.type === 'scalar') this.done.add(value);
        if (targeted && isNull(value) && value.type === 'scalar' && !isMergeKey(key)) {
          this.warn(
            key,
            'with a target, null sets the text "null" and removes nothing; use a JSON patch with op: remove',
          );
        }
      }
    }
  }

  visit(node: YamlNode, schema: Schema, name: string): void {
    if (this.done.has(node) || isNull(node) || isTemplate(node)) return;
    if (schema.holds !== 'anything' && !this.fits(node, schema.holds)) {
      this.warn(node, `${quote(name)} has the wrong type; write ${WANTED[schema.holds]}`);
    } else if (node.type === 'map') {
      for (const { key, value } of node.pairs) {
        const below = isMergeKey(key) ? undefined : schemaBelow(schema, textOf(key));
        if (below) this.visit(value, below, textOf(key));
      }
    } else if (node.type === 'list' && schema.holds === 'list' && schema.each) {
      for (const item of node.items) {
        if (nodeAt(item, '$patch')) continue;
        const isMerged = this.within === 'merge' && item.type === 'map' && !isTemplate(item);
        if (isMerged && schema.mergeKey && !nodeAt(item, schema.mergeKey)) {
          this.warn(item, `an item of ${name} has no ${schema.mergeKey}, by which kustomize merges the list; add it`);
        }
        this.visit(item, schema.each, `${name}[]`);
      }
    }
  }

  private fits(node: YamlNode, holds: Schema['holds']): boolean {
    if (node.type !== 'scalar') return node.type === holds;
    // Flux substitutes after the build, and the result may be of any type.
    if (node.value.includes('${')) return true;
    // A merged scalar takes the quoting of the one that it replaces.
    if (this.within === 'merge') return holds === 'string' || holds === 'number';
    const type = scalarType(node, 'go-yaml-v2');
    return holds === 'number' ? type === 'int' || type === 'float' : holds === 'string' && type === 'string';
  }

  private warn(node: YamlNode, message: string): void {
    this.note({ offset: node.start, message, doubtful: true });
  }
}
