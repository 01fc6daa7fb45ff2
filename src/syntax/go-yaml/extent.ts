import { aliasesGrowTooMuch, MAX_VALUE_DEPTH, nestsTooDeep, roomForAliases } from '../value-limits.js';
import { ReadError } from './read-error.js';

// A patch to a CRD's schema, the deepest in real use, nests about 40 levels; the largest has about 500 entries.
const MAX_DEPTH = 200;
const MAX_ENTRIES = 20_000;
const MAX_ALIASED_LENGTH = 64 * 1024;
// kustomize copies a value at each alias, with no limit of its own. No object of this size could be stored.
const FATAL_ALIASED_LENGTH = 16 * 1024 * 1024;

/** Measures a patch as it is read, and stops the reading at a limit. */
export class Extent {
  /** List items and map pairs, as written. */
  entries = 0;
  /** The characters that aliases stand for. */
  aliasedLength = 0;
  depth = 0;
  deepest = 0;

  constructor(private readonly maxEntries = MAX_ENTRIES) {}

  enter(offset: number): void {
    this.depth += 1;
    this.reach(this.depth, offset);
  }

  leave(): void {
    this.depth -= 1;
  }

  addEntry(offset: number): void {
    this.entries += 1;
    if (this.entries > this.maxEntries)
      throw new ReadError(`the patch has more than ${this.maxEntries} keys and list items`, offset, 'limit');
  }

  addAlias(length: number, height: number, offset: number): void {
    this.aliasedLength += length;
    if (this.aliasedLength > FATAL_ALIASED_LENGTH) {
      throw new ReadError('aliases expand the patch to over 16 MiB; write it without them', offset, 'aliases');
    }
    this.reach(this.depth + height, offset);
  }

  /** For the end of a document: reading expands nothing, so it can go on to see whether the aliases are fatal. */
  checkAliases(offset: number): void {
    if (this.aliasedLength <= MAX_ALIASED_LENGTH) return;
    throw new ReadError(`aliases add more than ${MAX_ALIASED_LENGTH / 1024} KiB to the patch`, offset, 'limit');
  }

  protected reach(depth: number, offset: number): void {
    if (depth > MAX_DEPTH) throw new ReadError(`the patch nests deeper than ${MAX_DEPTH} levels`, offset, 'limit');
    if (depth > this.deepest) this.deepest = depth;
  }
}

/** Measures a document that becomes values. It throws PastLimit, at the wider limits that hold for those. */
export class ValueExtent extends Extent {
  private readonly room: number;

  constructor(text: string) {
    super(Infinity);
    this.room = roomForAliases(text);
  }

  override addAlias(length: number, height: number): void {
    this.aliasedLength += length;
    if (this.aliasedLength > this.room) throw aliasesGrowTooMuch();
    this.reach(this.depth + height);
  }

  override checkAliases(): void {
    // Each was checked as it came.
  }

  protected override reach(depth: number): void {
    if (depth > MAX_VALUE_DEPTH) throw nestsTooDeep();
    if (depth > this.deepest) this.deepest = depth;
  }
}
