export interface Comparison {
  readonly operator: string;
  /** One to three of digits, `x`, `X` or `*`. */
  readonly parts: readonly string[];
  readonly prerelease: string | undefined;
}

const PART = String.raw`[\dxX*|]+`;
const LABEL = String.raw`[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*`;
const COMPARISON = new RegExp(
  String.raw`\s*(!=|>=|=>|<=|=<|~>|[=<>~^])?\s*v?(${PART}(?:\.${PART}){0,2})(?:-(${LABEL}))?(?:\+${LABEL})?`,
  'y',
);
const VERSION = String.raw`v?${PART}(?:\.${PART}){0,2}(?:-${LABEL})?(?:\+${LABEL})?`;
const SPAN = new RegExp(String.raw`\s*(${VERSION})\s+-\s+(${VERSION})\s*`, 'g');
const SEPARATOR = /\s*,\s*|\s+/y;

// The library's own limit. It also bounds the search for spans.
const MAX_LENGTH = 512;

export function isWildcard(part: string): boolean {
  return part === 'x' || part === 'X' || part === '*';
}

/**
 * Reads a range as Masterminds/semver does, which differs from npm's grammar. Gives the comparisons of all its
 * alternatives, or undefined when it does not compile.
 * The release in Flux 1 is `lenient`: it needs nothing between comparisons, and lets a comma trail.
 */
export function parseSemverRange(text: string, { lenient = false } = {}): Comparison[] | undefined {
  return readRange(withoutSpans(text), lenient);
}

/** The library first turns each span into two comparisons and a space. So no operator may stand before one. */
export function withoutSpans(text: string): string {
  if (text.length > MAX_LENGTH || !/\s-\s/.test(text)) return text;
  return text.replace(SPAN, '>= $1, <= $2 ');
}

function readRange(text: string, lenient: boolean): Comparison[] | undefined {
  const comparisons: Comparison[] = [];
  for (const alternative of text.split('||').map((part) => part.trim())) {
    let at = 0;
    do {
      COMPARISON.lastIndex = at;
      const [read, operator = '', version = '', prerelease] = COMPARISON.exec(alternative) ?? [];
      const comparison = { operator, parts: version.split('.'), prerelease };
      if (!read || !hasValidNumbers(comparison)) return undefined;
      comparisons.push(comparison);

      at += read.length;
      SEPARATOR.lastIndex = at;
      const separator = SEPARATOR.exec(alternative)?.[0] ?? '';
      at += separator.length;
      if (!lenient && (separator === '') !== (at === alternative.length)) return undefined;
    } while (at < alternative.length);
  }
  return comparisons;
}

// Whatever follows a wildcard is not read.
function hasValidNumbers({ parts, prerelease = '' }: Comparison): boolean {
  const wildcard = parts.findIndex(isWildcard);
  const numbers = wildcard === -1 ? parts : parts.slice(0, wildcard);
  return numbers.every((part) => /^\d+$/.test(part)) && !prerelease.split('.').some((part) => /^0\d+$/.test(part));
}
