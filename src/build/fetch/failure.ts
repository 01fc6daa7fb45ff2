/** Something could not be fetched. The message says why; the caller adds what was wanted, and the flag that helps. */
export class FetchFailed extends Error {}

/** For a message that may quote a URL. The user's name goes too, since a token often stands in its place. */
export function withoutLogins(text: string): string {
  return text.replace(/(:\/\/)\S*@/g, '$1');
}
