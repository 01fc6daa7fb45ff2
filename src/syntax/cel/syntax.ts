const STRING = String.raw`[bB]?(?:[rR](?:"""[^]*?"""|'''[^]*?'''|"[^"\n]*"|'[^'\n]*')|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')`;
const NUMBER = String.raw`\d*\.?\d+(?:[eE][+-]?\d+)?\w*`;
const TOKEN = new RegExp(String.raw`//.*|${STRING}|${NUMBER}|\w+|[=!<>]=|&&|\|\||\S`, 'g');

const OPERAND = /^(?:\w|\.\d|["'][^])/;
const BINARY = /^(?:[=!<>]=|&&|\|\||in|[-+*/%<>?:,.])$/;
const CLOSERS = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
]);
const MEANT = new Map([
  ['=', '=='],
  ['&', '&&'],
  ['and', '&&'],
  ['|', '||'],
  ['or', '||'],
]);

export interface SyntaxFault {
  readonly offset: number;
  readonly message: string;
}

/** The library cannot parse two comments in a row, or one at the end. Offsets stay as they are. */
export function withoutComments(text: string): string {
  return text.replace(TOKEN, (token) => (token.startsWith('//') ? ' '.repeat(token.length) : token));
}

/** Hides what stands in quotes. Offsets stay as they are. */
export function withoutStrings(code: string): string {
  return code.replace(TOKEN, (token) => (/["']$/.test(token) ? '_'.repeat(token.length) : token));
}

/**
 * For code that does not parse: the first token that cannot follow the one before it.
 * The library only says where the last whole expression ends, which can be lines earlier.
 */
export function misplacedToken(code: string): SyntaxFault | undefined {
  const open: string[] = [];
  let previous = '';
  let wantsOperand = true;
  for (const { 0: token, index: offset } of code.matchAll(TOKEN)) {
    if (token === '"' || token === "'") return { offset, message: `the text has no closing ${token}` };
    const closer = CLOSERS.get(token);
    if (closer) {
      open.push(closer);
      wantsOperand = true;
    } else if (token === open.at(-1) && (!wantsOperand || previous === ',' || CLOSERS.has(previous))) {
      open.pop();
      wantsOperand = false;
    } else if (wantsOperand && OPERAND.test(token)) {
      wantsOperand = false;
    } else if (wantsOperand ? token === '!' || token === '-' : BINARY.test(token)) {
      wantsOperand = true;
    } else {
      const meant = MEANT.get(token);
      return { offset, message: `unexpected "${token}"${meant ? `; write "${meant}"` : ''}` };
    }
    previous = token;
  }
  const offset = code.trimEnd().length;
  if (wantsOperand) return { offset, message: 'the expression ends too early' };
  return open.length > 0 ? { offset, message: `"${open.at(-1) ?? ''}" is missing` } : undefined;
}

/** A fault on which Go's parser is sure to fail too. That one also knows optional fields, as in `a.?b`. */
export function faultForGo(text: string): SyntaxFault | undefined {
  const code = withoutComments(text);
  const outline = withoutStrings(code);
  // A quoted name, and a name that starts at the root, are more than `misplacedToken` knows.
  if (/`|(?:^|[^\w\s)\]}]|\bin)\s*\.\s*[a-z_]/i.test(outline)) return undefined;
  const isOptionalMark = (at: number): boolean => /[.[{,]$/.test(outline.slice(0, at).trimEnd());
  return misplacedToken(code.replace(/\?/g, (mark, at: number) => (isOptionalMark(at) ? ' ' : mark)));
}
