import { Composer, type CST, type Document, isScalar, Lexer, Parser, visit, type YAMLError } from 'yaml';
import { TAB_MESSAGE } from '../syntax/go-yaml/cursor.js';
import { readDocument } from '../syntax/go-yaml/document.js';
import { ReadError } from '../syntax/go-yaml/read-error.js';

export interface SyntaxProblem {
  readonly offset: number;
  readonly message: string;
}

export interface ParsedYaml {
  readonly documents: readonly Document.Parsed[];
  readonly problem?: SyntaxProblem;
}

/** Parses a file, and accepts what Go's parser accepts beyond the YAML specification. */
export function parseDocuments(text: string): ParsedYaml {
  const documents = compose(new Lexer().lex(text));
  const error = firstError(documents);
  if (!error) return { documents, problem: refusedTab(text) };

  const asGoReads = compose(goLexer().lex(text));
  if (!firstError(asGoReads)) return { documents: asGoReads };
  return { documents, problem: { offset: openingOf(error, documents) ?? error.pos[0], message: describe(error) } };
}

// The parser notices an unclosed quote or bracket where it gives up, which may be the end of the file.
function openingOf(error: YAMLError, documents: readonly Document.Parsed[]): number | undefined {
  const document = documents.find(({ errors }) => errors.includes(error));
  if (!document || !/^Missing closing|end with a/.test(error.message)) return undefined;
  let opening: number | undefined;
  visit(document, {
    Value(_key, node) {
      const [start = 0, end = 0] = node.range ?? [];
      const opens = isScalar(node) ? node.type?.startsWith('QUOTE') : node.flow;
      if (opens && start < error.pos[0] && end >= error.pos[0]) opening = start;
    },
  });
  return opening;
}

// The specification allows a tab on a blank line or before a comment, and Go mostly does not.
function refusedTab(text: string): SyntaxProblem | undefined {
  if (!/^ *\t\s*?(?:#|$)/m.test(text)) return undefined;
  let start = 0;
  for (const document of text.split(/^(?=---)/m)) {
    try {
      readDocument(document, 0, document.length, 3);
    } catch (error) {
      if (!(error instanceof ReadError)) throw error;
      if (error.message === TAB_MESSAGE) return { offset: start + error.offset, message: error.message };
    }
    start += document.length;
  }
  return undefined;
}

function compose(lexemes: Iterable<string>): Document.Parsed[] {
  // The library's test for repeated keys is quadratic; yaml-values.ts has its own.
  return [...new Composer({ uniqueKeys: false, resolveKnownTags: false }).compose(tokensOf(lexemes))];
}

function* tokensOf(lexemes: Iterable<string>): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of lexemes) yield* parser.next(lexeme);
  yield* parser.end();
}

function firstError(documents: readonly Document.Parsed[]): YAMLError | undefined {
  return documents
    .flatMap(({ errors, warnings }) => [...errors, ...warnings.filter(({ code }) => code === 'BAD_ALIAS')])
    .find(({ message }) => !message.startsWith('Comments must be separated'));
}

const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'a key follows a value; correct the indentation, or quote a value that holds ": "',
  MULTILINE_IMPLICIT_KEY: 'a key runs over several lines; add the missing ":" or correct the indentation',
  TAB_AS_INDENT: TAB_MESSAGE,
};

function describe({ code, message }: YAMLError): string {
  // What follows a colon is the file's own text, which may be secret.
  const reason = message.replace(/(?<=\w): .*/s, '');
  return ADVICE[code] ?? reason.charAt(0).toLowerCase() + reason.slice(1);
}

type Lexing<Result> = Generator<string, Result>;

interface LexerInternals {
  indentNext: number;
  flowLevel: number;
  charAt(offset: number): string | undefined;
  parseFlowCollection: () => Lexing<string>;
  parseQuotedScalar: () => Lexing<string>;
  pushIndicators: () => Lexing<number>;
  pushUntil: (isEnd: (character: string) => boolean) => Lexing<number>;
}

/**
 * go-yaml ignores indentation inside brackets and quotes, ends an alias at a colon and reads `[-]` as a string.
 * The library has no options for these, so its lexer is adjusted; the tests hold each case against kustomize.
 */
function goLexer(): Lexer {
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
    const isLoneDash = lexer.flowLevel > 0 && lexer.charAt(0) === '-' && /[,\]}]/.test(lexer.charAt(1) ?? '');
    return isLoneDash ? 0 : yield* pushIndicators.call(lexer);
  };
  return lexer as unknown as Lexer;
}
