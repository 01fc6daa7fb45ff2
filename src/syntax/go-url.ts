export interface GoUrl {
  readonly scheme: string;
  readonly host: string;
  /** Digits, or empty. */
  readonly port: string;
  readonly path: string;
}

export type GoUrlError = 'control' | 'scheme' | 'user' | 'host' | 'port' | 'escape';

const PIECES = /^([A-Za-z][A-Za-z\d+.-]*):\/\/([^/?#]*)([^?#]*)[^#]*(.*)$/s;
const BAD_ESCAPE = /%(?![\dA-Fa-f]{2})/;

/**
 * Reads `scheme://...` as Go's net/url does; WHATWG's URL repairs much that Go refuses.
 * What only some releases of Go refuse is accepted.
 */
export function parseGoUrl(text: string): GoUrl | { readonly error: GoUrlError } {
  const [, scheme, authority = '', path = '', fragment = ''] = PIECES.exec(text) ?? [];
  if (/[^ -~\u0080-\uffff]/.test(text.slice(0, text.length - fragment.length))) return { error: 'control' };
  if (scheme === undefined) return { error: 'scheme' };

  const userEnd = authority.lastIndexOf('@');
  const user = authority.slice(0, Math.max(userEnd, 0));
  const address = authority.slice(userEnd + 1);
  const bracketed = address.startsWith('[');
  const hostEnd = bracketed ? address.lastIndexOf(']') + 1 : address.lastIndexOf(':');
  const host = hostEnd === -1 ? address : address.slice(0, hostEnd);
  const port = address.slice(host.length);

  if (bracketed && host === '') return { error: 'host' };
  if (!/^(:\d*)?$/.test(port)) return { error: 'port' };
  // A host may escape only `%` and bytes outside ASCII.
  if (/[ \\^`{|}]/.test(host) || (!bracketed && /%(?!25|[89A-Fa-f][\dA-Fa-f])/.test(host))) return { error: 'host' };
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(user) || BAD_ESCAPE.test(user)) return { error: 'user' };
  if (BAD_ESCAPE.test(path) || BAD_ESCAPE.test(fragment)) return { error: 'escape' };
  return { scheme, host, port: port.slice(1), path };
}
