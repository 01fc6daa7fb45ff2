import { Composer, CST, type Document, isScalar, Lexer, Parser, visit, type YAMLError } from 'yaml';
import { TAB_MESSAGE } from '../go-yaml/cursor.js';
import { lookAlikeSpaceAt } from '../look-alike-space.js';
import { MAX_VALUE_DEPTH } from '../value-limits.js';
import { isTooDeepForGo, MAX_GO_DEPTH, tooDeep } from '../yaml-depth.js';
import { goLexer } from './go-lexer.js';
import { readAsGo } from './go-reading.js';

export interface SyntaxProblem {
  readonly offset: number;
  readonly message: string;
  /** fluxgate cannot read the file, and kustomize may. */
  readonly doubtful?: boolean;
}

export interface ParsedYaml {
  readonly documents: readonly Document.Parsed[];
  readonly problem?: SyntaxProblem;
}

/** Parses a file with the `yaml` package, which keeps comments and positions. Go's parser says whether it is valid. */
export function parseDocuments(text: string, options?: { isKustomization: boolean }): ParsedYaml {
  const { documents, problem } = parseLeniently(text);
  const { refusal, mayBuild } = readAsGo(text, options);
  if (!problem) return { documents, problem: refusal };
  const message = lookAlikeSpaceAt(text, problem.offset) ?? problem.message;
  return { documents, problem: { offset: problem.offset, message, doubtful: mayBuild && problem.doubtful !== false } };
}

/** Accepts what Go's parser accepts beyond the YAML specification, as far as the package can be made to. */
export function parseLeniently(text: string): ParsedYaml {
  try {
    const documents = compose(text, new Lexer());
    const error = firstError(documents);
    if (!error) return { documents };

    const asGoReads = compose(text, goLexer());
    if (!firstError(asGoReads)) return { documents: asGoReads };
    return { documents, problem: { offset: openingOf(error, documents) ?? error.pos[0], message: describe(error) } };
  } catch (error) {
    if (!(error instanceof TooDeep)) throw error;
    const doubtful = !isTooDeepForGo(text);
    const message = tooDeep(doubtful ? MAX_VALUE_DEPTH : MAX_GO_DEPTH);
    return { documents: [], problem: { offset: error.offset, message, doubtful } };
  }
}

class TooDeep extends Error {
  constructor(readonly offset: number) {
    super();
  }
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

function compose(text: string, lexer: Lexer): Document.Parsed[] {
  // The library's test for repeated keys is quadratic; values.ts has its own.
  const composer = new Composer({ uniqueKeys: false, resolveKnownTags: false });
  const documents = [...composer.compose(tokensOf(lexer.lex(text)))];
  for (const document of documents) acceptEscapedApostrophes(document, text);
  return documents;
}

function* tokensOf(lexemes: Iterable<string>): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of lexemes) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_VALUE_DEPTH) throw new TooDeep(parser.offset);
  }
  yield* parser.end();
}

/** Go reads `\'` in double quotes as an apostrophe. The package reports it, and leaves the backslash in. */
function acceptEscapedApostrophes(document: Document.Parsed, text: string): void {
  const others = document.errors.filter(({ code, pos }) => code !== 'BAD_DQ_ESCAPE' || text[pos[0] + 1] !== "'");
  if (others.length === document.errors.length) return;
  document.errors = others;
  visit(document, {
    Scalar(_key, node) {
      if (node.type !== 'QUOTE_DOUBLE' || !node.range) return;
      const written = text.slice(node.range[0], node.range[1]);
      const source = written.replace(/\\./gs, (escape) => (escape === "\\'" ? "'" : escape));
      const token = { type: 'double-quoted-scalar', offset: 0, indent: 0, source } as const;
      // Any other error in the string is already among the document's.
      node.source = CST.resolveAsScalar(token, false, () => undefined).value;
      node.value = node.source;
    },
  });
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
