/** Something could not be fetched. The message says why; the caller adds what was wanted, and the flag that helps. */
export class FetchFailed extends Error {}

/** It would take a connection. `lack` says why the cache does not do. */
export class Offline extends FetchFailed {
  constructor(lack: string) {
    super(`--offline is set, and ${lack}`);
  }
}

/**
 * For a message that may quote a URL. The user's name goes too, since a token often stands in its place, and so
 * does each value of the query but a Git revision, since a server may have any name for its token.
 */
export function withoutLogins(text: string): string {
  const masked = (query: string): string => query.replace(/([?&](?!ref=|version=)[^?&=]*=)[^&]*/g, '$1***');
  return text.replace(/(:\/\/)\S*@/g, '$1').replace(/\?\S*[^\s:;,]/g, masked);
}

/** The server answered that it has no such thing. */
export class NotFound extends FetchFailed {}

/** A source that was reached lacks the chart, or the version. */
export class VersionMissing extends FetchFailed {
  constructor(
    readonly wanted: string,
    /** The versions that it has; none where it lacks the chart. */
    readonly versions: readonly string[],
    /** The charts that it has, where it lacks this one. */
    readonly charts: readonly string[] = [],
  ) {
    super(versions.length > 0 ? `it has no version "${wanted}"` : 'it has no such chart');
  }
}

/** It has the version, in a form that Flux cannot use. The message says what to do. */
export class VersionUnusable extends VersionMissing {
  constructor(wanted: string, version: string, why: string) {
    super(wanted, [version]);
    this.message = why;
  }
}
