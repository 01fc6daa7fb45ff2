import { Document, Scalar, visit } from 'yaml';
import { FOR_GO } from '../syntax/go-yaml/printing.js';
import type { Json } from '../syntax/json.js';
import { jsonText } from '../syntax/large-integers.js';
import { needsEscapes, withEscapes } from '../syntax/output-text.js';

const STYLE = { lineWidth: 0, doubleQuotedAsJSON: true };

/** Objects as they would be applied. JSON is a List. */
export function objectsText(items: readonly Json[], format: 'yaml' | 'json'): string {
  if (format === 'yaml') return withEscapes(items.map(yamlOf).join(''));
  return `${withEscapes(jsonText({ apiVersion: 'v1', kind: 'List', items }, 2))}\n`;
}

function yamlOf(item: Json): string {
  const document = new Document(item, FOR_GO);
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'string' && needsQuotes(scalar.value)) scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return `---\n${document.toString(STYLE)}`;
}

/** The library drops the spaces from a block that has nothing but blank lines, and Go refuses one that starts with a tab. */
function needsQuotes(text: string): boolean {
  return text.trim() === '' || /^\s*\t/.test(text) || needsEscapes(text);
}
