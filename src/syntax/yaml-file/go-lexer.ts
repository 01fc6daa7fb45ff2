import { Lexer } from 'yaml';

type Lexing<Result> = Generator<string, Result>;

interface LexerInternals {
  indentNext: number;
  flowLevel: number;
  peek(length: number): string;
  parseFlowCollection: () => Lexing<string>;
  parseQuotedScalar: () => Lexing<string>;
  pushIndicators: () => Lexing<number>;
  pushUntil: (isEnd: (character: string) => boolean) => Lexing<number>;
}

// The library takes the colon before a value in the same step as the dash.
const LONE_DASH = /^(?:: +)?-[,\]}]/;
const LONE_DASH_REACH = 20;

/**
 * go-yaml ignores indentation inside brackets and quotes, ends an alias at a colon and reads `[-]` as a string.
 * The library has no options for these, so its lexer is adjusted; the tests hold each case against kustomize.
 */
export function goLexer(): Lexer {
  const lexer = new Lexer() as unknown as LexerInternals;
  const { pushIndicators, pushUntil } = lexer;
  for (const method of ['parseFlowCollection', 'parseQuotedScalar'] as const) {
    const strict = lexer[method];
    lexer[method] = function* () {
      const { indentNext } = lexer;
      lexer.indentNext = 0;
      const next = yield* strict.call(lexer);
      lexer.indentNext = indentNext;
      return next;
    };
  }
  lexer.pushUntil = (isEnd) => pushUntil.call(lexer, (character) => character === ':' || isEnd(character));
  lexer.pushIndicators = function* () {
    const isLoneDash = lexer.flowLevel > 0 && LONE_DASH.test(lexer.peek(LONE_DASH_REACH));
    return isLoneDash ? 0 : yield* pushIndicators.call(lexer);
  };
  return lexer as unknown as Lexer;
}
