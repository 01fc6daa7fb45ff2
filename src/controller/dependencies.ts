/** Which objects each reconcile read, so that a change to one of them brings the reader back. */
export class Dependencies {
  private readonly readersByKey = new Map<string, Set<string>>();
  private readonly keysByReader = new Map<string, string[]>();

  add(reader: string, key: string): void {
    const readers = this.readersByKey.get(key) ?? new Set();
    if (readers.has(reader)) return;
    this.readersByKey.set(key, readers.add(reader));
    this.keysByReader.set(reader, [...(this.keysByReader.get(reader) ?? []), key]);
  }

  forget(reader: string): void {
    for (const key of this.keysByReader.get(reader) ?? []) {
      const readers = this.readersByKey.get(key);
      if (readers?.delete(reader) && readers.size === 0) this.readersByKey.delete(key);
    }
    this.keysByReader.delete(reader);
  }

  readersOf(key: string): Iterable<string> {
    return this.readersByKey.get(key) ?? [];
  }
}
