import type { ObjectRule } from '../../model/rule.js';
import { isMergeKey, textOf, type YamlNode } from '../../syntax/go-yaml/nodes.js';
import { isNull, scalarType } from '../../syntax/go-yaml/scalar-type.js';
import { fieldOf } from '../../syntax/patch/merge-documents.js';
import { isTemplate } from '../../syntax/patch/problem.js';
import { PATCHED_KINDS, textFaults } from './entries.js';
import { OBJECT, type Shape, shapeBelow } from './field-shapes.js';
import type { Inspection, Note } from './reading.js';
import { quote } from './wording.js';

const WANTED = {
  map: 'a map, without dashes',
  list: 'a list, with "- " before each item',
  string: 'a string, in quotes',
  number: 'a number, without quotes',
};

const inspect: Inspection = ({ patch, pointers, targeted }, note) => {
  for (const { member, operation, steps, text } of pointers) {
    const shape = steps.reduce<Shape | undefined>(shapeBelow, OBJECT);
    if (
      member !== 'path' ||
      (steps.length === 0 && text !== '') ||
      !operation.value ||
      !shape ||
      !['add', 'replace', 'test'].includes(textOf(operation.op))
    )
      continue;
    // kustomize turns an object's own annotations into strings.
    const isOwnAnnotation = steps.length === 3 && steps[0] === 'metadata' && steps[1] === 'annotations';
    if (isOwnAnnotation && operation.value.type === 'scalar') continue;
    new TypeCheck(note, 'operation').visit(operation.value, shape, steps.at(-1) ?? 'value');
  }
  for (const object of patch.objects) {
    const check = new TypeCheck(note, 'merge');
    for (const name of ['labels', 'annotations']) {
      const node = fieldOf(fieldOf(object, 'metadata'), name);
      if (node) check.ownMetadata(node, name, targeted);
    }
    check.visit(object, OBJECT, 'the patch');
  }
};

export const patchFieldType: ObjectRule = {
  id: 'patch-field-type',
  summary: 'A patch should give well-known fields the type that they have',
  severity: 'deny',
  kinds: PATCHED_KINDS,
  check: (subject) => textFaults(subject, inspect),
};

/** Mostly warnings: a custom resource may differ, and kustomize leaves most of these to the API server. */
class TypeCheck {
  private readonly done = new Set<YamlNode>();

  constructor(
    private readonly note: (note: Note) => void,
    private readonly within: 'operation' | 'merge',
  ) {}

  ownMetadata(node: YamlNode, name: string, targeted: boolean): void {
    // kustomize reads the items as keys and values by turns, and panics at an odd one.
    if (node.type === 'list' && node.items.length % 2 === 1 && (targeted || name === 'annotations')) {
      this.note({ offset: node.start, message: `metadata.${name} is a list; write ${WANTED.map}`, evidence: '' });
      this.done.add(node);
    } else if (node.type === 'map' && (targeted || name === 'annotations')) {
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

  visit(node: YamlNode, shape: Shape, name: string): void {
    if (this.done.has(node) || isNull(node) || isTemplate(node)) return;
    if (shape.holds !== 'anything' && !this.fits(node, shape.holds)) {
      this.warn(node, `${quote(name)} has the wrong type; write ${WANTED[shape.holds]}`);
    } else if (node.type === 'map') {
      for (const { key, value } of node.pairs) {
        const below = isMergeKey(key) ? undefined : shapeBelow(shape, textOf(key));
        if (below) this.visit(value, below, textOf(key));
      }
    } else if (node.type === 'list' && shape.holds === 'list' && shape.each) {
      for (const item of node.items) {
        if (fieldOf(item, '$patch')) continue;
        if (
          shape.mergeKey &&
          this.within === 'merge' &&
          item.type === 'map' &&
          !isTemplate(item) &&
          !fieldOf(item, shape.mergeKey)
        ) {
          this.warn(item, `an item of ${name} has no ${shape.mergeKey}, by which kustomize merges the list; add it`);
        }
        this.visit(item, shape.each, `${name}[]`);
      }
    }
  }

  private fits(node: YamlNode, holds: Shape['holds']): boolean {
    if (node.type !== 'scalar') return node.type === holds;
    // Flux substitutes after the build, and the result may be of any type.
    if (node.value.includes('${')) return true;
    // A merged scalar takes the quoting of the one that it replaces.
    if (this.within === 'merge') return holds === 'string' || holds === 'number';
    const type = scalarType(node, 2);
    return holds === 'number' ? type === 'int' || type === 'float' : holds === 'string' && type === 'string';
  }

  private warn(node: YamlNode, message: string): void {
    this.note({ offset: node.start, message, doubtful: true });
  }
}
