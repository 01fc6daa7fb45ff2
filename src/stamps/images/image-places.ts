import type { Kind } from '../../flux/kinds.js';
import { markedPatchesOf } from '../../flux/marked-patches.js';
import { Draft } from '../../model/draft.js';
import { shortHash } from '../../syntax/digest.js';
import { textOf, type YamlNode } from '../../syntax/go-yaml/nodes.js';
import { type FieldPath, formatField, type Json, type JsonObject, stringAt, valueAt } from '../../syntax/json.js';
import { readPatch } from '../../syntax/patch/read-patch.js';
import { LineIndex } from '../../syntax/text-position.js';
import { fillSlots, MASK, type Slot } from './image-slots.js';

// Fields that say what the map around them is about. A tag beside another repository is another image's tag.
const NAMING_FIELDS = [
  ['kind'],
  ['metadata', 'name'],
  ['name'],
  ['path'],
  ['chart'],
  ['image'],
  ['repo'],
  ['repository'],
];
// Either tells a list entry from its neighbours: a container's name, or a JSON patch operation's path.
const ENTRY_KEYS = ['name', 'path'];

/**
 * A slot's place is a hash of what leads to it, by names and never by list positions. So it is the same in the next
 * version of the object, even if its entry has moved, its alias is renamed or it names another policy.
 */
export class Places {
  private readonly masked: JsonObject;
  /** By a patch's field, and then by a marker's line. */
  private readonly markers = new Map<string, Map<number, string>>();
  private readonly entryHashes = new Map<Json | undefined, string>();

  constructor(kind: Kind, object: JsonObject) {
    const draft = new Draft(object);
    fillSlots(kind, draft, () => MASK);
    this.masked = draft.object;
    for (const { field, text } of markedPatchesOf(kind, object) ?? []) {
      const target = valueAt(object, ...field.slice(0, -1), 'target');
      this.markers.set(formatField(field), this.placesInPatch(stringAt(this.masked, ...field) ?? text, target));
    }
  }

  of({ field, line }: Slot): string | undefined {
    if (line === undefined) return shortHash(this.route(this.masked, field));
    return this.markers.get(formatField(field))?.get(line);
  }

  private placesInPatch(text: string, target: Json | undefined): Map<number, string> {
    const patch = readPatch(text);
    const lines = new LineIndex(patch.text);
    const places = new Map<number, string>();
    for (const { root } of patch.documents) {
      const { content, maskedFields } = outline(root);
      for (const [offset, field] of maskedFields) {
        places.set(lines.positionOf(offset).line, shortHash(target, this.route(content, field)));
      }
    }
    return places;
  }

  private route(root: Json, field: FieldPath): unknown[] {
    return field.map((step, depth) => {
      const container = valueAt(root, ...field.slice(0, depth));
      if (typeof step === 'number') return this.nameOfEntry(valueAt(container, step));
      return [step, NAMING_FIELDS.map((naming) => stringAt(container, ...naming))];
    });
  }

  /** An entry without a name is known by all that it holds. */
  private nameOfEntry(entry: Json | undefined): string {
    const name = ENTRY_KEYS.map((key) => stringAt(entry, key)).find((value) => value && value !== MASK);
    if (name) return name;
    const hash = this.entryHashes.get(entry) ?? hashOfEntry(entry);
    this.entryHashes.set(entry, hash);
    return hash;
  }
}

function hashOfEntry(entry: Json | undefined): string {
  try {
    return shortHash(entry);
  } catch {
    // It is nested too deep to hash. That must not stop the stamp, which also holds the object's other images.
    return 'too deep';
  }
}

/** A YAML document as JSON with every scalar as text, and the field of each masked scalar by its offset. */
function outline(root: YamlNode): { content: Json; maskedFields: Map<number, FieldPath> } {
  const maskedFields = new Map<number, FieldPath>();
  const seen = new Set<YamlNode>();

  function convert(node: YamlNode, field: FieldPath): Json {
    // Aliases are not followed, since they can multiply a document's size.
    if (seen.has(node)) return textOf(node);
    seen.add(node);
    if (node.type === 'list') return node.items.map((item, position) => convert(item, [...field, position]));
    if (node.type === 'map') {
      const pairs = node.pairs.map(({ key, value }) => [textOf(key), convert(value, [...field, textOf(key)])] as const);
      return Object.fromEntries(pairs);
    }
    if (node.value === MASK) maskedFields.set(node.start, field);
    return node.value;
  }

  return { content: convert(root, []), maskedFields };
}
