import { oneLine } from '../../one-line.js';

// An error that the adapter does not know may quote a file anywhere, with or without quotes. So only what is known to
// be safe is kept: plain words, outside any quotes or brackets, that no input holds or that say nothing about one.

const LEFT_OUT = '…';
const QUOTED = /(?<!\w)(["'`])(?:\\.|.)*?(?:\1(?!\w)|$)/g;
// Brackets may not pair up within a text, so all from the first to the last goes.
const BRACKETED = /\S*[[{](?:.*[\]}]\S*|.*)/;
// Not what base64 or a list of bytes looks like.
const PLAIN_WORD = /^\(?([A-Za-z][a-z]*(?:[A-Z][a-z]{2,})*(?:'t|'s)?|JSON|YAML|URL)[,.:;)]*$/;
const COMMON = new Set(
  `a an and are as at be but by can cannot could error expected failed field file for found from has have in index
  invalid is it json key kind list map merge metadata missing must name namespace no not object of on one only or out
  patch path range resource resources should target the to type unable unknown value with yaml`.split(/\s+/),
);

/** The first line of an error, without what may come from a file. `inputs` are the texts that kustomize was given. */
export function ownWords(innermost: string, inputs: Iterable<string>): string {
  const [line = ''] = innermost.split('\n');
  const tokens = line.replace(BRACKETED, LEFT_OUT).replace(QUOTED, LEFT_OUT).split(/\s+/).filter(Boolean);
  const wordOf = (token: string): string => PLAIN_WORD.exec(token)?.[1] ?? '';
  const safe = new Set(tokens.map(wordOf).filter(Boolean));
  for (const text of inputs) {
    for (const word of safe) if (!COMMON.has(word.toLowerCase()) && holdsWord(text, word)) safe.delete(word);
  }
  const shown = tokens.map((token) => (safe.has(wordOf(token)) ? token : LEFT_OUT));
  const words = shown.filter((token, at) => token !== LEFT_OUT || shown[at - 1] !== LEFT_OUT).join(' ');
  return oneLine(words.replace(/:$/, ''));
}

/** A letter before it may be that of an escape, as in `\n`. */
function holdsWord(text: string, word: string): boolean {
  return new RegExp(`(?:^|[^A-Za-z]|\\\\[a-z])${word}(?![a-z])`).test(text);
}
