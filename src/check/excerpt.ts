import type { FieldPath } from '../syntax/json.js';
import type { Locator } from './position.js';

// Longer lines are minified JSON, which helps nobody.
const MAX_LENGTH = 240;

const PRIVATE_KEY = /^[\s-]*["']?(?:values|data|stringData)["']?\s*:/;
const INLINE_VALUES = /(\b(?:values|data|stringData)["']?\s*:\s*)[{[].*/;

/** The line to show for a finding. Reports end up in CI logs, so of `values` and of Secrets it shows only keys. */
export function excerptOf(locator: Locator, line: number, field: FieldPath): string | undefined {
  const text = locator.lineText(line);
  if (text.trim() === '' || text.length > MAX_LENGTH) return undefined;
  const isPrivate = field.length > 0 ? field[0] === 'spec' && field[1] === 'values' : isUnderPrivateKey(locator, line);
  if (!isPrivate) return text.replace(INLINE_VALUES, '$1…');
  const key = /^[\s-]*(?:["']?[\w./-]+["']?:(?=\s|$) ?)?/.exec(text)?.[0] ?? '';
  return key === text ? text : `${key}…`;
}

// A file that does not parse has no fields, so indentation has to tell.
function isUnderPrivateKey(locator: Locator, line: number): boolean {
  let indent = Infinity;
  for (let above = line; above >= 1; above--) {
    const text = locator.lineText(above);
    const depth = text.search(/[^\s#]|#/);
    if (depth < 0 || depth >= indent || text[depth] === '#') continue;
    if (PRIVATE_KEY.test(text)) return true;
    // The line at fault may be the one that is indented wrongly.
    if (above < line) indent = depth;
    if (indent === 0) break;
  }
  return false;
}
