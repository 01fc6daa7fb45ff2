import { Lexer } from 'yaml';

// go-yaml's own limit.
export const MAX_GO_DEPTH = 10_000;

export function tooDeep(levels: number): string {
  return `it nests deeper than ${levels} levels; flatten it`;
}

/** Whether brackets and braces nest deeper than Go reads. */
export function isTooDeepForGo(text: string): boolean {
  let depth = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme === '[' || lexeme === '{') depth += 1;
    else if (lexeme === ']' || lexeme === '}') depth -= 1;
    if (depth > MAX_GO_DEPTH) return true;
  }
  return false;
}
