import { posix } from 'node:path';
import type { ObjectId } from '../../model/object-id.js';
import { compileGlob } from '../../syntax/glob.js';
import type { FieldPath } from '../../syntax/json.js';
import { type Artifact, clampedPath, isWithin } from '../artifact.js';
import { whyMissing } from '../kustomize/missing-path.js';
import { CannotCheck } from '../stop.js';
import { SourceFails, wayOut } from './failure.js';
import type { Staging } from './staging.js';

// One step of an ArtifactGenerator, as in source-watcher's internal/builder.

const GLOB = /[*?[\]]/;

export interface Copy {
  readonly from: string;
  readonly to: string;
  readonly strategy: string;
  readonly exclude: readonly string[];
  /** Of `from`, in the generator. */
  readonly field: FieldPath;
}

interface Context {
  readonly staging: Staging;
  /** By their aliases. */
  readonly sources: ReadonlyMap<string, Artifact>;
  readonly generator: ObjectId;
  readonly wanted: ObjectId;
}

/** Throws SourceFails or CannotCheck. */
export function applyCopy(copy: Copy, { staging, sources, generator, wanted }: Context): void {
  const fails = (why: string): SourceFails =>
    new SourceFails(generator, copy.field, `the generator makes no artifact: ${why}`);
  const notFollowed = (what: string): CannotCheck =>
    new CannotCheck('unsupported', `its ArtifactGenerator ${what}, which fluxgate does not; ${wayOut(wanted)}`);
  const [, alias = '', pattern = ''] = /^@([^/]*)\/(.*)$/.exec(copy.from) ?? [];
  const source = sources.get(alias);
  if (!source) throw fails('this must start with @ and the alias of a source');
  if (copy.strategy === 'Extract') throw notFollowed('extracts an archive');
  if (copy.exclude.some((one) => /\{|\[!/.test(one))) throw notFollowed('excludes by {a,b} or [!a]');

  const to = clampedPath(copy.to.replace(/^@artifact/, ''));
  const isGlob = GLOB.test(pattern);
  const base = isGlob ? fixedStartOf(pattern) : clampedPath(pattern);
  const isTaken = (path: string): boolean => !isExcluded(path, base, copy.exclude);
  const place = (from: string, target: string): void => {
    const merges = copy.strategy === 'Merge' && source.files.has(from) && staging.regular.has(target);
    if (merges) throw notFollowed('merges files');
    const clash = staging.copy(source, from, target, isTaken);
    if (clash) throw fails(`${clash} would be both a file and a folder; end a folder's "to" with a slash`);
  };

  if (!isGlob) {
    if (!source.mayHave(base)) throw fails(whyMissing(source, base));
    const isFile = source.files.has(base);
    const keepsName = !isFile || copy.to.endsWith('/') || staging.hasFolder(to);
    if (!isFile || isTaken(base)) place(base, keepsName ? posix.join(to, posix.basename(base)) : to);
    return;
  }

  const gap = source.gapAt(base, { orBelow: true });
  if (gap) throw new CannotCheck(gap.cause, gap.reason);
  const matches = matchesOf(pattern, source).filter(isTaken);
  if (matches.length === 0) throw fails(`nothing is copied by ${pattern}; correct it, or add the files`);
  // A match keeps its whole path, except under `FOLDER/**`.
  const cut = pattern === `${base}/**` ? base : '.';
  for (const match of matches) place(match, posix.join(to, posix.relative(cut, match)));
}

function fixedStartOf(pattern: string): string {
  const steps = pattern.split('/');
  const firstGlob = steps.findIndex((step) => GLOB.test(step));
  return clampedPath(steps.slice(0, firstGlob).join('/'));
}

/** Go's `fs.Glob`, in which `**` is no more than `*`. A folder that matches is then copied whole. */
function matchesOf(pattern: string, source: Artifact): string[] {
  let paths = ['.'];
  for (const step of pattern.split('/')) {
    const matches = compileGlob(step) ?? (() => false);
    const below = (folder: string): string[] =>
      source
        .list(folder)
        .filter(matches)
        .map((name) => posix.join(folder, name));
    paths = paths.flatMap(below);
  }
  return paths;
}

/** A pattern is tried from the source's root and from where the copy starts; one without a slash, on the name. */
function isExcluded(path: string, base: string, patterns: readonly string[]): boolean {
  if (patterns.length === 0) return false;
  const paths = path !== base && isWithin(path, base) ? [path, posix.relative(base, path)] : [path];
  return patterns.some((pattern) => {
    const tried = pattern.includes('/') ? paths : [posix.basename(path)];
    return tried.some((one) => fits(one.split('/'), pattern.split('/')));
  });
}

/** Here `**` stands for any number of folders, or none. */
function fits(path: readonly string[], steps: readonly string[]): boolean {
  let positions = [0];
  for (const step of steps) {
    const first = positions[0] ?? Infinity;
    const matches = compileGlob(step) ?? (() => false);
    if (step === '**') positions = [...path.keys(), path.length].filter((at) => at >= first);
    else positions = positions.filter((at) => at < path.length && matches(path[at] ?? '')).map((at) => at + 1);
  }
  return positions.includes(path.length);
}
