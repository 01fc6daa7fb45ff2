import { Document, Scalar, visit } from 'yaml';
import type { Json } from '../syntax/json.js';
import { jsonText } from '../syntax/large-integers.js';
import { needsEscapes, withEscapes } from '../syntax/output-text.js';

// Kubernetes reads YAML 1.1, where `on` needs quotes.
const READING = { version: '1.1', aliasDuplicateObjects: false } as const;
const STYLE = { lineWidth: 0, doubleQuotedAsJSON: true };

/** Objects as they would be applied. JSON is a List. */
export function objectsText(items: readonly Json[], format: 'yaml' | 'json'): string {
  if (format === 'yaml') return withEscapes(items.map(yamlOf).join(''));
  return `${withEscapes(jsonText({ apiVersion: 'v1', kind: 'List', items }, 2))}\n`;
}

function yamlOf(item: Json): string {
  const document = new Document(item, READING);
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'string' && needsQuotes(scalar.value)) scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return `---\n${document.toString(STYLE)}`;
}

/** The library drops the spaces from a block that has nothing but blank lines. */
function needsQuotes(text: string): boolean {
  return text.trim() === '' || needsEscapes(text);
}
