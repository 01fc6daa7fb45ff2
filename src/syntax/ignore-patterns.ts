import { compileGlob } from './glob.js';

/** One line of a `.sourceignore`, as go-git reads it. */
export interface IgnorePattern {
  readonly negated: boolean;
  matches(steps: readonly string[], isFolder: boolean): boolean;
}

type Step = '**' | ((name: string) => boolean);

/** `folder` is where the patterns apply, as steps from the root. */
export function parseIgnorePatterns(text: string, folder: readonly string[] = []): IgnorePattern[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '' && !line.startsWith('#'));
  return lines.map((line) => (isDead(line) ? { negated: false, matches: () => false } : patternOf(line, folder)));
}

/** The values of `--exclude`, in which `./` stands for the root. */
export function parseExclusions(globs: readonly string[]): IgnorePattern[] {
  return globs.map((glob) => patternOf(glob.replace(/^\.\//, '/'), [], { backtracks: true }));
}

/** The last pattern that matches decides. Unlike Git, go-git lets it bring back a file of an ignored folder. */
export function isIgnored(patterns: readonly IgnorePattern[], path: string, { isFolder = false } = {}): boolean {
  const steps = path.split('/');
  return patterns.findLast((pattern) => pattern.matches(steps, isFolder))?.negated === false;
}

/** With a slash in it, go-git matches nothing for `**` beside other text, or with no name at all. */
function isDead(line: string): boolean {
  const steps = line
    .trimEnd()
    .replace(/^!|\/$/g, '')
    .split('/');
  if (steps.length === 1) return false;
  return steps.some((step) => step !== '**' && step.includes('**')) || steps.every((step) => /^(?:\*\*)?$/.test(step));
}

function patternOf(line: string, folder: readonly string[], { backtracks = false } = {}): IgnorePattern {
  const negated = line.startsWith('!');
  const written = line.slice(negated ? 1 : 0).replace(/(?<=^|[^\\ ]|\\ ) +$/, '');
  const onlyFolders = written.endsWith('/');
  const names = written
    .split('/')
    .filter(Boolean)
    .filter((name, at, all) => name !== '**' || all[at - 1] !== '**');
  // For go-git, `apps/**` is the folder too.
  if (names.length > 1 && names.at(-1) === '**') names.pop();
  // A name without a slash is looked for at any depth.
  const isAnchored = written.replace(/\/$/, '').includes('/');
  const steps = names.map((name): Step => (name === '**' ? name : (compileGlob(name) ?? (() => false))));
  const [first] = steps;
  if (!isAnchored) steps.unshift('**');
  return {
    negated,
    matches(path, isFolder) {
      if (!folder.every((name, depth) => path[depth] === name)) return false;
      const below = path.slice(folder.length, onlyFolders && !isFolder ? -1 : undefined);
      return !isAnchored && typeof first === 'function' ? below.some(first) : startsWith(below, steps, backtracks);
    },
  };
}

/** After `**`, go-git takes the first name that matches, and tries no later one. Git backtracks. */
function startsWith(path: readonly string[], steps: readonly Step[], backtracks: boolean): boolean {
  let positions = [0];
  for (const step of steps) {
    const [first] = positions;
    if (first === undefined) return false;
    if (step === '**') positions = [...path.keys()].slice(first);
    else positions = positions.filter((at) => at < path.length && step(path[at] ?? '')).map((at) => at + 1);
    if (step !== '**' && !backtracks) positions = positions.slice(0, 1);
  }
  return positions.length > 0;
}
