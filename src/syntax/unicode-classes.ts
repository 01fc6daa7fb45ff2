import { RE2JS } from 're2js';

// An escaped backslash is matched too, so that the letter after it is not taken for an escape.
const CLASS = /\\\\|\\[pP](?:\{\^?([\w -]{1,60})\}|([a-z]))/g;

/**
 * From Go 1.25, a Unicode class may be named in any case or by its long name, as in `\pl` and `\p{letter}`. re2js
 * knows only the exact short names. The result compiles if Go compiles the pattern, but matches other text.
 */
export function withExactClassNames(pattern: string): string {
  return pattern.replace(CLASS, (written, braced?: string, letter?: string) => {
    const name = braced ?? letter;
    return name !== undefined && isClassName(name) ? '\\p{Zl}' : written;
  });
}

function isClassName(name: string): boolean {
  const words = name.toLowerCase().split(/[ _-]+/);
  const spelling = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('_');
  if (spelling === 'Ascii' || spelling === 'Lc') return true;
  // JavaScript has the long names of the categories, and re2js the scripts.
  return compiles(() => new RegExp(`\\p{gc=${spelling}}`, 'u')) || compiles(() => RE2JS.compile(`\\p{${spelling}}`));
}

function compiles(compile: () => unknown): boolean {
  try {
    compile();
    return true;
  } catch {
    return false;
  }
}
