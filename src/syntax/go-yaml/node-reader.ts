import { Anchors, type Properties } from './anchors.js';
import type { Cursor } from './cursor.js';
import type { Extent } from './extent.js';
import { type Mapping, type Pair, scalar, type Sequence, type YamlNode } from './nodes.js';
import { readBlockScalar, readPlain, readQuoted } from './scalars.js';

// From its first character to its colon, on one line.
const MAX_KEY_LENGTH = 1024;

// Most keys and values start with one of these.
const LOWER_A = 0x61;
const LOWER_Z = 0x7a;

const MISALIGNED = 'this line does not line up with the lines above it; fix its indentation';
const NO_COLON = 'expected "key: value" here; add the colon and the space after it, or indent the line';

/** Reads one node and all below it. `indent` is the column of the innermost block list or map, and -1 at the top. */
export class NodeReader {
  private readonly anchors: Anchors;

  constructor(
    private readonly cursor: Cursor,
    private readonly extent: Extent,
  ) {
    this.anchors = new Anchors(cursor, extent);
  }

  /** `above` holds the properties from earlier lines. Under a key, a list may stand at the key's own column. */
  blockNode(indent: number, underKey: boolean, above?: Properties): YamlNode {
    const { cursor, anchors } = this;
    const before = cursor.offset;
    cursor.skipSpace();
    const { column, char, entryAllowed, offset: start, lineStart } = cursor;
    const isItem = cursor.atIndicator('-');
    const isBlockScalar = char === '|' || char === '>';
    const belongs = column > indent || (column === indent && (isBlockScalar || (isItem && underKey)));
    if (!belongs || cursor.atDocumentEnd()) return anchors.attach(above, emptyAt(before));

    if (isItem || cursor.atIndicator('?')) {
      if (!entryAllowed) cursor.fail(`"${char} " cannot follow on this line; start a new line, or quote the value`);
      return anchors.attach(above, isItem ? this.blockList(column, column === indent) : this.blockMap(column, start));
    }

    const own = this.propertiesOnLine();
    if (own && (cursor.lineStart !== lineStart || cursor.atDocumentEnd())) {
      return this.blockNode(indent, underKey, anchors.join(above, own));
    }
    if (cursor.char === '|' || cursor.char === '>') {
      return anchors.attach(own ? anchors.join(above, own) : above, readBlockScalar(cursor, indent));
    }

    const node = this.inlineNode(indent, own);
    if (!cursor.atIndicator(':') || cursor.entryAllowed) {
      if (above && char === '*') cursor.fail('an alias cannot have an anchor or a tag; remove one', start);
      if (above && own) anchors.join(above, own);
      return anchors.attach(above, node);
    }
    if (cursor.lineStart !== lineStart) {
      cursor.fail('this key continues the value above it; fix its indentation, or the colon or quote above');
    }
    if (!entryAllowed) cursor.fail('a value with ": " in it must be quoted, and a nested key needs its own line');
    this.checkKeyLength(start);
    return anchors.attach(above, this.blockMap(column, start, node));
  }

  private blockList(column: number, atKeyColumn: boolean): Sequence {
    const { cursor, extent } = this;
    const list: Sequence = { type: 'list', start: cursor.offset, items: [] };
    extent.enter(cursor.offset);
    do {
      if (!cursor.atIndicator('-')) {
        if (atKeyColumn) break;
        cursor.fail('expected a list item here; start the line with "- ", or indent it under the item above');
      }
      cursor.offset += 1;
      extent.addEntry(cursor.offset);
      list.items.push(this.blockNode(column, false));
    } while (this.nextEntry(column));
    extent.leave();
    return list;
  }

  /** The cursor is at the colon after `firstKey`, or else at a `?`. */
  private blockMap(column: number, start: number, firstKey?: YamlNode): Mapping {
    const map: Mapping = { type: 'map', start, pairs: [] };
    this.extent.enter(start);
    map.pairs.push(firstKey ? this.pairAtColon(column, firstKey) : this.explicitPair(column));
    while (this.nextEntry(column)) {
      map.pairs.push(
        this.cursor.atIndicator('?') ? this.explicitPair(column) : this.pairAtColon(column, this.key(column)),
      );
    }
    this.extent.leave();
    return map;
  }

  private key(column: number): YamlNode {
    const { cursor } = this;
    const { offset: start, lineStart } = cursor;
    if (cursor.atIndicator('-')) cursor.fail('a list item stands among keys; remove its dash, or put it under a key');
    const properties = this.propertiesOnLine();
    if (cursor.lineStart !== lineStart) cursor.fail(NO_COLON, start);
    const key = this.inlineNode(column, properties);
    if (cursor.lineStart !== lineStart || !cursor.atIndicator(':')) cursor.fail(NO_COLON, start);
    this.checkKeyLength(start);
    return key;
  }

  private checkKeyLength(start: number): void {
    const { cursor } = this;
    // Go counts characters, and a character may take two UTF-16 units.
    if (
      cursor.offset - start > MAX_KEY_LENGTH &&
      [...cursor.text.slice(start, cursor.offset)].length > MAX_KEY_LENGTH
    ) {
      cursor.fail(`a key is longer than ${MAX_KEY_LENGTH} characters; shorten it`, start);
    }
  }

  private pairAtColon(column: number, key: YamlNode): Pair {
    this.extent.addEntry(key.start);
    this.cursor.offset += 1;
    this.cursor.entryAllowed = false;
    return { key, value: this.blockNode(column, true) };
  }

  private explicitPair(column: number): Pair {
    const { cursor } = this;
    this.extent.addEntry(cursor.offset);
    cursor.offset += 1;
    const key = this.blockNode(column, true);
    if (!this.nextEntry(column) || !cursor.atIndicator(':')) return { key, value: emptyAt(cursor.offset) };
    cursor.offset += 1;
    return { key, value: this.blockNode(column, true) };
  }

  /** Whether the block list or map at `column` goes on. */
  private nextEntry(column: number): boolean {
    const { cursor } = this;
    cursor.skipSpace();
    if (cursor.column < column || cursor.atDocumentEnd()) return false;
    if (cursor.column === 0 && cursor.char === '%') return false;
    if (!cursor.entryAllowed) cursor.fail('text follows a complete value; quote the whole value, or remove the rest');
    if (cursor.column > column) cursor.fail(MISALIGNED);
    return true;
  }

  private propertiesOnLine(): Properties | undefined {
    const { cursor } = this;
    const { lineStart } = cursor;
    let properties: Properties | undefined;
    while ((cursor.char === '&' || cursor.char === '!') && (cursor.lineStart === lineStart || cursor.flowDepth > 0)) {
      properties = this.anchors.readProperty(properties);
      cursor.skipSpace();
    }
    return properties;
  }

  /** Anything but a block list, map or scalar. Leaves the cursor at what follows. */
  private inlineNode(indent: number, properties: Properties | undefined): YamlNode {
    const node = this.inlineContent(indent, properties !== undefined);
    this.cursor.skipSpace();
    return this.anchors.attach(properties, node);
  }

  private inlineContent(indent: number, hasProperties: boolean): YamlNode {
    const { cursor } = this;
    const { char, code } = cursor;
    if (code >= LOWER_A && code <= LOWER_Z) return readPlain(cursor, indent);
    switch (char) {
      case '"':
      case "'":
        return readQuoted(cursor);
      case '[':
      case '{':
        return this.flowCollection(indent);
      case '*':
        if (hasProperties) cursor.fail('an alias cannot have an anchor or a tag; remove one');
        return this.anchors.readAlias();
      case '-':
      case '?':
      case ':':
        if (!cursor.atIndicator(char) && (cursor.flowDepth === 0 || char === '-')) return readPlain(cursor, indent);
        break;
      case ',':
      case ']':
      case '}':
      case '|':
      case '>':
      case '%':
      case '@':
      case '`':
        break;
      default:
        return readPlain(cursor, indent);
    }
    if (hasProperties && ':,]}'.includes(char)) return emptyAt(cursor.offset);
    return cursor.fail(`a value cannot start with ${char}; quote the value, or remove the character`);
  }

  /** Unlike YAML 1.2, Go takes the lines between brackets at any indentation. */
  private flowCollection(indent: number): Sequence | Mapping {
    const { cursor, extent } = this;
    const { offset: start, char: open } = cursor;
    const close = open === '[' ? ']' : '}';
    const items: YamlNode[] = [];
    const pairs: Pair[] = [];
    extent.enter(cursor.offset);
    cursor.flowDepth += 1;
    cursor.offset += 1;
    cursor.skipSpace();
    while (cursor.char !== close) {
      if (cursor.atDocumentEnd()) cursor.fail(`the ${open} that opens here is never closed; add ${close}`, start);
      extent.addEntry(cursor.offset);
      const entry = this.flowEntry(indent, close);
      if (open === '{') pairs.push('key' in entry ? entry : { key: entry, value: emptyAt(cursor.offset) });
      else items.push('key' in entry ? { type: 'map', start: entry.key.start, pairs: [entry] } : entry);

      if (cursor.char === ',') {
        cursor.offset += 1;
        cursor.skipSpace();
      } else if (cursor.char !== close && !cursor.atDocumentEnd()) {
        cursor.fail(`expected a comma or ${close} here; add it, or quote a value that holds any of ?,:[]{}`);
      }
    }
    cursor.offset += 1;
    cursor.flowDepth -= 1;
    cursor.entryAllowed = false;
    extent.leave();
    return open === '[' ? { type: 'list', start, items } : { type: 'map', start, pairs };
  }

  private flowEntry(indent: number, close: string): YamlNode | Pair {
    const { cursor } = this;
    const { offset: start, lineStart } = cursor;
    const explicit = cursor.char === '?';
    if (explicit) {
      cursor.offset += 1;
      cursor.skipSpace();
      if (':,]}'.includes(cursor.char)) cursor.giveUp();
    }
    const key = this.flowNode(indent);
    if (cursor.char !== ':' || (!explicit && cursor.lineStart !== lineStart)) {
      return explicit ? { key, value: emptyAt(cursor.offset) } : key;
    }
    if (!explicit) this.checkKeyLength(start);
    cursor.offset += 1;
    cursor.skipSpace();
    const next: string = cursor.char;
    return { key, value: next === ',' || next === close ? emptyAt(cursor.offset) : this.flowNode(indent) };
  }

  private flowNode(indent: number): YamlNode {
    const properties = this.propertiesOnLine();
    return this.cursor.atDocumentEnd() ? emptyAt(this.cursor.offset) : this.inlineNode(indent, properties);
  }
}

function emptyAt(offset: number): YamlNode {
  return scalar('', 'plain', offset, offset);
}
