// The `${...}` language of Flux's `postBuild`. It looks like bash, and takes only the forms below.

export interface Expression {
  /** From `${` to `}`. */
  readonly written: string;
  readonly name: string;
  /** As written after the name; `length` for `${#NAME}`, and empty for a plain `${NAME}`. */
  readonly operator: string;
  readonly operands: readonly Part[];
}

/** Text with its escapes resolved, or an expression. */
export type Part = string | Expression;

export class EnvsubstError extends Error {
  /** The start of the expression that Flux fails on. */
  readonly excerpt: string;

  constructor(message: string, excerpt: string) {
    super(message);
    this.excerpt = excerpt;
  }
}

/** Flux has no such limit. Ours keeps the stack small. */
const MAX_NESTING = 100;

const OPENING = /\$\{/y;
const CLOSING = /\}/y;
const NAME = /[\p{L}\p{Nd}_]+/uy;
// Flux loses its place where a colon stands before a character of several bytes, and fails.
const OPERATOR = /:[-=?+]|=|:(?=\p{ASCII})|[,^]{1,2}|\/[/#%]?|##?|%%?/uy;

// Each kind of text ends at a `${`. Only the outermost text and the operands of a replacement have escapes.
const OUTER_TEXT = /[^$]+|\$\$|\$(?!\{)/y;
const WORD = /(?:[^$}]+|\$(?!\{))+/y;
const OFFSET = /(?:[^$:}]+|\$(?!\{))+/y;
const SEARCHED = /(?:\$\$|\\[/\\]|[^$/]|\$(?!\{))+/y;
const REPLACEMENT = /(?:\$\$|\\[/\\]|[^$}]|\$(?!\{))+/y;
const ESCAPE = /\$(\$)|\\([/\\])/g;

/** Whether the operator gives its operands for an empty or undefined variable. In Flux, `:+` and `:?` do that too. */
export function isDefaulting(operator: string): boolean {
  return /^(?::[-=?+]|=)$/.test(operator);
}

/** Throws an EnvsubstError where Flux fails. */
export function parseTemplate(text: string): Part[] {
  return new Parser(text).template();
}

class Parser {
  private readonly text: string;
  private position = 0;
  /** Where each expression that is still open starts. */
  private readonly open: number[] = [];

  constructor(text: string) {
    this.text = text;
  }

  template(): Part[] {
    const parts: Part[] = [];
    while (this.position < this.text.length) {
      const text = this.take(OUTER_TEXT);
      if (text === undefined) parts.push(this.expression());
      else parts.push(text === '$$' ? '$' : text);
    }
    return parts;
  }

  private expression(): Expression {
    const start = this.position;
    this.open.push(start);
    if (this.open.length > MAX_NESTING) this.fail();
    this.expect(OPENING);
    const isLength = this.take(/#/y) !== undefined;
    const name = this.expect(NAME);
    const operator = isLength ? 'length' : (this.take(OPERATOR) ?? '');
    const operands = this.operandsOf(operator);
    this.expect(CLOSING);
    this.open.pop();
    return { written: this.text.slice(start, this.position), name, operator, operands };
  }

  private operandsOf(operator: string): Part[] {
    const operands: Part[] = [];
    if (isDefaulting(operator)) {
      while (!this.isAt('}')) operands.push(this.operand(WORD));
    } else if (operator === ':') {
      operands.push(this.operand(OFFSET));
      if (this.take(/:+/y) !== undefined) operands.push(this.operand(WORD));
    } else if (operator.startsWith('/')) {
      operands.push(unescaped(this.operand(SEARCHED)));
      this.expect(/\/+/y);
      if (!this.isAt('}')) operands.push(unescaped(this.operand(REPLACEMENT)));
    } else if (/^[#%]/.test(operator)) {
      operands.push(this.operand(WORD));
    }
    return operands;
  }

  private operand(text: RegExp): Part {
    return this.isAt('${') ? this.expression() : this.expect(text);
  }

  private isAt(text: string): boolean {
    return this.text.startsWith(text, this.position);
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const taken = pattern.exec(this.text)?.[0];
    this.position += taken?.length ?? 0;
    return taken;
  }

  private expect(pattern: RegExp): string {
    return this.take(pattern) ?? this.fail();
  }

  private fail(): never {
    const rest = this.text.slice(this.open.at(-1));
    throw new EnvsubstError('is no expression that Flux reads', /^[^}\n]{0,60}\}?/.exec(rest)?.[0] ?? '');
  }
}

function unescaped(part: Part): Part {
  return typeof part === 'string' ? part.replace(ESCAPE, '$1$2') : part;
}
