import { posix } from 'node:path';
import type { RepositoryFile } from '../../model/build.js';
import { compileGlob } from '../../syntax/glob.js';
import { DoesNotRender } from '../stop.js';

// A `.helmignore` is no `.gitignore`: source-controller, `internal/helm/chart/secureloader/ignore/rules.go`.

const MEMBER = String.raw`(?:\\.|[^\\\]-])`;
const TOKEN = String.raw`(?:\\.|[^\\[]|\[(?:\^|(?!\^))(?:${MEMBER}(?:-${MEMBER})?)+\])`;
const SOUND_START = new RegExp(`^${TOKEN}*`, 'su');
const UP_TO_LAST_STAR = new RegExp(`^${TOKEN}*\\*`, 'su');
// Helm tries each pattern on this name, and Go notices a malformed part only when the match gets that far.
const SAMPLE = 'abc';
const HIDES_CHART = 'hides Chart.yaml; remove this line (a "!" ignores all that it does not match)';

type Ignores = (path: string, isFolder: boolean) => boolean;

/** Tells whether a file of the chart is left out. Throws DoesNotRender. */
export function readHelmIgnore(file: RepositoryFile): (path: string) => boolean {
  // Helm drops a byte order mark, but knows no other encoding than UTF-8.
  const text = new TextDecoder().decode(file.read());
  const rules: Ignores[] = [];
  for (const { 0: line, index: offset } of text.matchAll(/[^\n]+/g)) {
    const pattern = line.trim();
    if (pattern === '' || pattern.startsWith('#')) continue;
    const ignores = ruleOf(pattern);
    const flaw = flawIn(pattern) ?? (ignores('Chart.yaml', false) ? HIDES_CHART : undefined);
    if (flaw) {
      const message = `Helm cannot load the chart: its .helmignore ${flaw}`;
      throw new DoesNotRender([{ file, field: [], offset, cause: 'chart-invalid', message }]);
    }
    rules.push(ignores);
  }
  const isIgnored = (path: string, isFolder: boolean): boolean =>
    path !== '.' && (rules.some((ignores) => ignores(path, isFolder)) || isIgnored(posix.dirname(path), true));
  return (path) => isIgnored(path, false);
}

function flawIn(pattern: string): string | undefined {
  if (pattern.includes('**')) return 'cannot have "**"; a pattern without a slash matches at any depth';
  if (isSound(pattern)) return undefined;
  const before = UP_TO_LAST_STAR.exec(pattern)?.[0] ?? '*';
  return compileGlob(before)?.(SAMPLE) ? 'has a malformed pattern; write "\\[" for a bracket' : undefined;
}

function isSound(pattern: string): boolean {
  return SOUND_START.exec(pattern)?.[0] === pattern;
}

/** A `!` takes nothing back. It ignores all that the rest does not match. */
function ruleOf(pattern: string): Ignores {
  const isNegated = pattern.startsWith('!');
  const wantsFolder = pattern.endsWith('/');
  const matches = matcherOf(pattern.replace(/^!/, '').replace(/\/$/, ''));
  return (path, isFolder) => ((isFolder || !wantsFolder) && matches(path)) !== isNegated;
}

function matcherOf(pattern: string): (path: string) => boolean {
  if (!isSound(pattern)) return () => false;
  const globs = pattern.replace(/^\//, '').split('/').map(compileGlob);
  return (path) => {
    const steps = pattern.includes('/') ? path.split('/') : [posix.basename(path)];
    return steps.length === globs.length && steps.every((step, depth) => globs[depth]?.(step));
  };
}
