import { isIPv4, isIPv6 } from 'node:net';
import { GO_DURATION } from '../../syntax/go-duration.js';

// The string formats of a schema. The API server is more lenient than the standards are, and each test here takes at
// least what it takes.

interface Format {
  readonly takes: (text: string) => boolean;
  /** What the text is not, and what to write. */
  readonly message: string;
}

const QUANTITY = /^[+-]?\d*(?:\.\d*)?(?:[eE][+-]?\d+|[numkMGTPE]|[KMGTPE]i)?$/;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const DATE = /^\d{4}-\d\d-\d\d$/;
const TIME = /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[+-]\d\d:\d\d)$/u;
// Anywhere in the text, as in "2 days".
const COUNT_WITH_UNIT = /\d\s*[nuµmshdw]/i;
const MAC = /^[\da-f]{2}(?:[:.-]?[\da-f]{2}){5,19}$/i;
const UUID = /^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}$/i;
const URI = /^(?:[a-z][a-z\d+.-]*:|\/|\*$)/i;
const HOSTNAME = /^[\d\p{L}\p{S}][\d\p{L}\p{S}.-]*$/u;

const FORMATS: Readonly<Record<string, Format>> = {
  quantity: {
    takes: (text) => QUANTITY.test(text.trim()),
    message: 'not a quantity; write a number with a suffix such as m, M, Mi or Gi',
  },
  byte: { takes: isBase64, message: 'not base64; encode it, or move it to a field for plain text' },
  date: { takes: isDate, message: 'not a date; write one such as 2027-01-31' },
  datetime: { takes: isDateTime, message: 'not a time with its zone; write one such as 2027-01-31T10:00:00Z' },
  duration: { takes: isDuration, message: 'not a duration; write one such as 10m or 1m30s' },
  ipv4: { takes: (text) => text.includes('.') && isAddress(text), message: 'not an IPv4 address' },
  ipv6: { takes: (text) => text.includes(':') && isAddress(text), message: 'not an IPv6 address' },
  cidr: { takes: isRange, message: 'not a range of addresses; write one such as 10.0.0.0/24' },
  mac: { takes: (text) => MAC.test(text), message: 'not a MAC address' },
  uuid: { takes: (text) => UUID.test(text), message: 'not a UUID' },
  uri: { takes: (text) => URI.test(text), message: 'not a URI; start it with a scheme such as https://' },
  hostname: { takes: (text) => HOSTNAME.test(text), message: 'not a host name; write it without a scheme or port' },
  email: { takes: (text) => text.includes('@'), message: 'not an email address' },
};

/** Undefined if the text has that format, or if the format is another than these. */
export function formatProblem(text: string, format: string): string | undefined {
  const name = format.replaceAll('-', '');
  const known = Object.hasOwn(FORMATS, name) ? FORMATS[name] : undefined;
  return known && !known.takes(text) ? known.message : undefined;
}

function isBase64(value: string): boolean {
  const joined = value.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && BASE64.test(joined);
}

function isDate(text: string): boolean {
  // JavaScript moves February 30 into March.
  return DATE.test(text) && new Date(text).toJSON()?.startsWith(text);
}

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t');
  return isDate(date) && TIME.test(time);
}

function isDuration(text: string): boolean {
  return GO_DURATION.test(text) || COUNT_WITH_UNIT.test(text);
}

function isAddress(text: string): boolean {
  const withoutLeadingZeros = text.replace(/\b0+(?=[\da-f])/gi, '');
  return isIPv4(withoutLeadingZeros) || (isIPv6(withoutLeadingZeros) && !text.includes('%'));
}

function isRange(text: string): boolean {
  const [, address = '', bits] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  return isAddress(address) && Number(bits) <= (address.includes(':') ? 128 : 32);
}
