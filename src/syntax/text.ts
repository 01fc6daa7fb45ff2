import { isUtf8 } from 'node:buffer';
import { inert, withoutTokens } from './output-text.js';

/** Decodes a file as YAML parsers do: UTF-16 when a byte order mark says so, else UTF-8. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  // YAML takes a lone carriage return for a line break, and the yaml library does not.
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r(?!\n)/g, '\n');
}

/** Whether `decodeText` has to replace some of the bytes with U+FFFD, as for a file in a Windows code page. */
export function hasForeignBytes(bytes: Uint8Array): boolean {
  return encodingOf(bytes) === 'utf-8' && !isUtf8(bytes);
}

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  return 'utf-8';
}

/** Why a file could not be read, without the call and path that Node puts around the reason. */
export function readFailure(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /^E[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message;
}

/** A user's text as part of a line for people. */
export function printable(text: string): string {
  return inert(withoutTokens(text));
}

/** A part of a regular expression that matches just this text. */
export function literally(text: string): string {
  return text.replace(/\W/g, '\\$&');
}
