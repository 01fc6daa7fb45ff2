/** `*`, or a test of one character. */
type Token = '*' | ((character: string) => boolean);

const TOKEN = /\\(?<escaped>.)|\[(?<negated>\^?)(?<ranges>(?:\\.|[^\\\]])+)\]|(?<plain>.)/gsu;
const PLAIN = /^(\*?)([^*?[\\]*)$/;
const RANGE = /\\?(.)(?:-\\?(.))?/gsu;

/**
 * Go's `path.Match` for one name, in which a slash is like any other character. Undefined for a malformed pattern.
 * Its time is bounded by the product of the two lengths, whatever the pattern.
 */
export function compileGlob(pattern: string): ((name: string) => boolean) | undefined {
  // Nearly every pattern is a name or an ending, and is tried on each file of a repository.
  const [, star, text = ''] = PLAIN.exec(pattern) ?? [];
  if (star !== undefined) return star ? (name) => name.endsWith(text) : (name) => name === text;

  const tokens: Token[] = [];
  for (const { groups = {} } of pattern.matchAll(TOKEN)) {
    const { escaped, negated, ranges, plain } = groups;
    if (plain === '[' || plain === '\\') return undefined;
    if (ranges !== undefined) tokens.push(classOf(ranges, { negated: negated === '^' }));
    else if (plain !== '*') tokens.push((character) => plain === '?' || character === (escaped ?? plain));
    else if (tokens.at(-1) !== '*') tokens.push('*');
  }
  return (name) => matches(tokens, [...name]);
}

function classOf(written: string, { negated }: { negated: boolean }): Token {
  const ranges = [...written.matchAll(RANGE)].map(([, low = '', high]) => ({ low, high: high ?? low }));
  return (character) => ranges.some(({ low, high }) => low <= character && character <= high) !== negated;
}

function matches(tokens: readonly Token[], characters: readonly string[]): boolean {
  // Whether the tokens so far match the first n characters, for each n.
  let reached = [true, ...characters.map(() => false)];
  for (const token of tokens) {
    const before = reached;
    const first = before.indexOf(true);
    if (first === -1) return false;
    reached = before.map((_, n) =>
      token === '*' ? n >= first : before[n - 1] === true && token(characters[n - 1] ?? ''),
    );
  }
  return reached[characters.length] === true;
}
