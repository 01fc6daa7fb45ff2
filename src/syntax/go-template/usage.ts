/** A step for any key or list entry, as `range` takes. */
export const ANY = '*';

// No chart nests its values deeper. It also ends a template that calls itself.
const MAX_DEPTH = 12;

/** One place in a chart's values, and what the templates do with it and below it. */
export class Usage {
  readonly below = new Map<string, Usage>();
  /** It is printed, or given to a function, with all that it holds. */
  isTakenWhole = false;

  constructor(readonly path: readonly string[] = []) {}

  /** Notes that a template names the key. */
  at(key: string): Usage {
    if (this.path.length >= MAX_DEPTH) {
      this.isTakenWhole = true;
      return this;
    }
    const usage = this.below.get(key) ?? new Usage([...this.path, key]);
    this.below.set(key, usage);
    return usage;
  }

  /** Whether any template, under any condition, may read the value at this path. */
  mayRead(path: readonly (string | number)[]): boolean {
    const [step, ...rest] = path;
    if (step === undefined || this.isTakenWhole) return true;
    const keys = typeof step === 'number' ? [ANY] : [step, ANY];
    return keys.some((key) => this.below.get(key)?.mayRead(rest));
  }

  /** Whether a template spells out the last key of this path. */
  names(path: readonly (string | number)[]): boolean {
    const [step, ...rest] = path;
    if (rest.length === 0) return this.below.has(String(step));
    return [String(step), ANY].some((key) => this.below.get(key)?.names(rest));
  }

  /** Every path that a template names. */
  *paths(): Iterable<readonly string[]> {
    for (const usage of this.below.values()) {
      yield usage.path;
      yield* usage.paths();
    }
  }
}
