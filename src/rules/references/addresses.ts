import type { FieldPath, JsonObject } from '../../syntax/json.js';
import { stringsHolding } from '../../syntax/strings.js';

/** A Service's name in the cluster's DNS, within any text. */
export interface Address {
  readonly name: string;
  /** Absent where it is the caller's. */
  readonly namespace: string | undefined;
  readonly port: string | undefined;
  /** Without `.svc`, it may as well be a host outside the cluster. */
  readonly isShort: boolean;
  readonly field: FieldPath;
  readonly excerpt: string;
}

const NAME = '(?<name>[a-z][a-z\\d-]{0,62})';
const NAMESPACE = '\\.(?<namespace>[a-z\\d][a-z\\d-]{0,62})';
const PORT = ':(?<port>\\d{1,5})(?![\\w${])';
// Whole labels only: a template or a variable may stand before a dash.
const FULL = new RegExp(
  `(?<![\\w$}%-])${NAME}${NAMESPACE}\\.svc(?:\\.cluster\\.local\\.?)?(?![\\w.-])(?:${PORT})?`,
  'g',
);
const SHORT = new RegExp(`(?<=://)(?!localhost:)${NAME}(?:${NAMESPACE})?${PORT}(?![^\\s/]{0,99}@)`, 'g');
// A Secret's text is never shown. The others describe or define addresses, and call none.
const CALLS_NONE = /^(?:Secret|CustomResourceDefinition|Certificate|ServiceEntry|DNSEndpoint)$/;
const COMMENT = /(?:^|\s)(?:#|\/\/ ).*/g;

export function addressesIn(object: JsonObject): Address[] {
  if (typeof object.kind !== 'string' || CALLS_NONE.test(object.kind)) return [];
  const matching = (sign: string, pattern: RegExp): Address[] =>
    [...stringsHolding(sign, object)].flatMap(({ field, text }) =>
      [...text.replace(COMMENT, '').matchAll(pattern)].map(
        ({ 0: excerpt, groups: { name = '', namespace, port } = {} }) => ({
          name,
          namespace,
          port,
          isShort: pattern === SHORT,
          field,
          excerpt,
        }),
      ),
    );
  return [...matching('.svc', FULL), ...matching('://', SHORT)];
}
