import type { FieldPath, JsonObject } from '../../syntax/json.js';
import { stringsHolding } from '../../syntax/strings.js';

/** A Service's name in the cluster's DNS, within any text. */
export interface Address {
  readonly name: string;
  readonly namespace: string;
  readonly field: FieldPath;
  readonly excerpt: string;
}

// Whole labels only: a template or a variable may stand before a dash.
const ADDRESS = /(?<![\w$}%-])([a-z][a-z\d-]{0,62})\.([a-z\d][a-z\d-]{0,62})\.svc(?:\.cluster\.local\.?)?(?![\w.-])/g;
// A Secret's text is never shown. The others describe or define addresses, and call none.
const CALLS_NONE = /^(?:Secret|CustomResourceDefinition|Certificate|ServiceEntry|DNSEndpoint)$/;
const COMMENT = /(?:^|\s)(?:#|\/\/ ).*/g;

export function addressesIn(object: JsonObject): Address[] {
  if (typeof object.kind !== 'string' || CALLS_NONE.test(object.kind)) return [];
  return [...stringsHolding('.svc', object)].flatMap(({ field, text }) =>
    [...text.replace(COMMENT, '').matchAll(ADDRESS)].map(([excerpt, name = '', namespace = '']) => ({
      name,
      namespace,
      field,
      excerpt,
    })),
  );
}
