// JSON.parse gives no positions, and the wording of its errors changes with the version of Node.
import type { YamlDocument } from '../go-yaml/document.js';
import type { Extent } from '../go-yaml/extent.js';
import { type Pair, type Scalar, scalar, type YamlNode } from '../go-yaml/nodes.js';
import { ReadError } from '../go-yaml/read-error.js';

// eslint-disable-next-line no-control-regex -- JSON forbids them in strings
const STRING_RUN = /[^"\\\0-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

/** Reads strict JSON from `start` to the end of the text. Throws a ReadError. */
export function readJson(text: string, start: number, extent: Extent): YamlDocument {
  const reader = new JsonReader(text, start, extent);
  const root = reader.value();
  if (reader.peek() !== '') reader.fail('remove what follows the closing ]');
  return { root, unread: undefined, comments: [] };
}

class JsonReader {
  constructor(
    private readonly text: string,
    private offset: number,
    private readonly extent: Extent,
  ) {}

  value(): YamlNode {
    const char = this.peek();
    const start = this.offset;
    if (char === '"') return this.string();
    if (char === '[') return { type: 'list', start, items: this.entries(']', () => this.value()) };
    if (char === '{') return { type: 'map', start, pairs: this.entries('}', () => this.pair()) };
    if (!this.pass(LITERAL)) this.fail('expected a value here; put text in double quotes');
    return scalar(this.text.slice(start, this.offset), 'plain', start, this.offset);
  }

  /** The next character that is not white space. */
  peek(): string {
    for (; ; this.offset += 1) {
      const char = this.text.charAt(this.offset);
      if (char !== ' ' && char !== '\n' && char !== '\t' && char !== '\r') return char;
    }
  }

  fail(advice: string, offset = this.offset): never {
    const isComment = this.text.startsWith('#', offset) || this.text.startsWith('//', offset);
    const fix = isComment ? 'remove the comment, or write the patch as a YAML list' : advice;
    throw new ReadError(`a patch that starts with [ must be strict JSON: ${fix}`, offset);
  }

  private entries<Entry>(close: string, readEntry: () => Entry): Entry[] {
    this.extent.enter(this.offset);
    const entries: Entry[] = [];
    this.offset += 1;
    while (this.peek() !== close) {
      if (entries.length > 0) {
        if (this.peek() !== ',') this.fail(`expected a comma or ${close} here`);
        const comma = this.offset++;
        if (this.peek() === close) this.fail(`remove the comma before ${close}`, comma);
      }
      this.extent.addEntry(this.offset);
      entries.push(readEntry());
    }
    this.offset += 1;
    this.extent.leave();
    return entries;
  }

  private pair(): Pair {
    if (this.peek() !== '"') this.fail('expected a key in double quotes here');
    const key = this.string();
    if (this.peek() !== ':') this.fail('expected a colon here');
    this.offset += 1;
    return { key, value: this.value() };
  }

  private string(): Scalar {
    const start = this.offset++;
    let escaped = false;
    while (this.pass(STRING_RUN) && this.pass(ESCAPE)) escaped = true;
    const char = this.text.charAt(this.offset);
    if (char === '\\') this.fail('unknown escape; double the backslash');
    if (char !== '"') this.fail('close the string, and write a line break or tab in it as \\n or \\t', start);
    const end = ++this.offset;
    const value = escaped ? (JSON.parse(this.text.slice(start, end)) as string) : this.text.slice(start + 1, end - 1);
    return scalar(value, 'double', start, end);
  }

  private pass(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    if (!pattern.test(this.text)) return false;
    this.offset = pattern.lastIndex;
    return true;
  }
}
