import { jsonText } from './large-integers.js';

// Output is read by terminals and by CI runners, and neither may take a user's text for a command.

// With those that reorder a line on the screen.
const CONTROL = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
// JSON and YAML escape the first 32 themselves.
const UNESCAPED_CONTROL = /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
// GitHub and Azure act on `##[name]` and `##vso[name]` anywhere in a line, and GitHub on `::name` at its start.
const MARK_ANYWHERE = /(?<=##(?:vso)?)\[/g;
const MARK_AT_START = /^(\s*:)(?=:[a-z])/i;
// A variable is no secret, and a message may be about it.
const TOKEN =
  /([?&][\w.-]{0,40}(?:token|secret|password|credential|signature|sig|key)=)(?!\$\{)[^\s&"'#]*[^\s&"'#:;,.)]/gi;

/** A text that cannot leave its line, or command what reads it. */
export function inert(text: string): string {
  return text.replace(CONTROL, ' ').replace(MARK_ANYWHERE, ' [').replace(MARK_AT_START, '$1 ');
}

/** Masks what a URL's query has for a login. */
export function withoutTokens(text: string): string {
  return text.replace(TOKEN, '$1***');
}

/** The same value for a parser. `text` is JSON, or YAML in which all that `needsEscapes` is in double quotes. */
export function withEscapes(text: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(UNESCAPED_CONTROL, escaped).replace(MARK_ANYWHERE, escaped);
}

/** Whether it would not be inert on lines of its own. */
export function needsEscapes(text: string): boolean {
  return withEscapes(text) !== text || /^[ \t]*::[a-z]/im.test(text);
}

/** A report as JSON, with a final newline. */
export function jsonReport(report: unknown, indent = 2): string {
  return `${withEscapes(jsonText(report, indent, withoutTokens))}\n`;
}
