import { Lexer } from 'yaml';

/** The `yaml` package recurses, and runs out of stack at about 900 levels. Real manifests have under 50. */
export const MAX_YAML_DEPTH = 500;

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
