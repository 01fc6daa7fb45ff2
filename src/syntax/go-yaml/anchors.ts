import type { Cursor } from './cursor.js';
import type { Extent } from './extent.js';
import type { YamlNode } from './nodes.js';
import { ReadError } from './read-error.js';

/** An anchor, a tag or both, written before a node. */
export interface Properties {
  readonly anchor?: Anchor;
  readonly tag?: string;
}

interface Anchor {
  /** Where it would stand with the aliases before it expanded. */
  readonly expandedOffset: number;
  readonly depth: number;
  /** Absent until the anchored node is complete. */
  named?: { readonly node: YamlNode; readonly length: number; readonly height: number };
}

const NAME = /[&*][\w-]+(?=[ \t\n?:,\]}%@`]|$)/y;
const TAG = /![\w;/?:@&=+$,.!~*'()[\]-]*(?=[ \t\n]|$)/y;
const UNREAD_TAG = /!(?:<|\S{0,200}%|!(?:null|merge|binary|timestamp)\b|(?=[ \t\n]|$))/y;

/** A document's anchors and tags. */
export class Anchors {
  private byName: Map<string, Anchor> | undefined;

  constructor(
    private readonly cursor: Cursor,
    private readonly extent: Extent,
  ) {}

  private get expandedOffset(): number {
    return this.cursor.offset + this.extent.aliasedLength;
  }

  /** Reads the anchor or tag at the cursor, and adds it to those before it. */
  readProperty(before: Properties | undefined): Properties {
    const { cursor } = this;
    cursor.entryAllowed = false;
    return this.join(before, cursor.char === '&' ? { anchor: this.readAnchor() } : { tag: this.readTag() });
  }

  join(one: Properties | undefined, other: Properties): Properties {
    if ((one?.anchor && other.anchor) || (one?.tag && other.tag)) {
      this.cursor.fail('a value has two anchors or two tags; remove one, or quote the value');
    }
    return { ...one, ...other };
  }

  attach(properties: Properties | undefined, node: YamlNode): YamlNode {
    if (!properties) return node;
    const { anchor, tag } = properties;
    if (tag && node.type === 'scalar') node.tag = tag;
    if (anchor)
      anchor.named = {
        node,
        length: this.expandedOffset - anchor.expandedOffset,
        height: this.extent.deepest - anchor.depth,
      };
    return node;
  }

  readAlias(): YamlNode {
    const { cursor } = this;
    const start = cursor.offset;
    const anchor = this.byName?.get(cursor.take(NAME)?.slice(1) ?? '');
    if (!anchor) {
      return cursor.fail(
        '* starts an alias, and this document has no such anchor; quote the value if it is text',
        start,
      );
    }
    if (!anchor.named) throw new ReadError('this alias is inside the value that it names; remove it', start, 'aliases');

    const { node, length, height } = anchor.named;
    this.extent.addAlias(length, height, start);
    cursor.entryAllowed = false;
    return node;
  }

  private readAnchor(): Anchor {
    const name =
      this.cursor.take(NAME) ??
      this.cursor.fail(
        '& starts an anchor, whose name may hold only letters, digits, _ and -; rename it, or quote the value',
      );
    const anchor = { expandedOffset: this.expandedOffset, depth: this.extent.depth };
    this.byName ??= new Map();
    this.byName.set(name.slice(1), anchor);
    return anchor;
  }

  private readTag(): string {
    const { cursor } = this;
    const start = cursor.offset;
    if (cursor.take(UNREAD_TAG) !== undefined) cursor.giveUp();
    const tag = cursor.take(TAG);
    // A handle such as !e! needs a %TAG directive.
    if (tag === undefined || tag === '!!' || /^![\w-]+!/.test(tag)) {
      return cursor.fail('! starts a tag, and this one is malformed; quote the value if it is text', start);
    }
    return tag;
  }
}
